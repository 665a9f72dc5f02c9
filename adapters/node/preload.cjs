// `etch record --gc` has Node load this first, since NODE_OPTIONS may not hold --trace-gc.
"use strict";

const programWantsLines = process.execArgv.some((option) => /^--trace[-_]gc/.test(option));

try {
  const addon = { exports: programWantsLines ? { echo: true } : {} };
  process.dlopen(addon, `${__dirname}/trace_gc.node`);
  require("v8").setFlagsFromString("--trace-gc");
} catch (error) {
  const reason = error instanceof Error ? error.message : error;
  process.stderr.write(`etch: the collector of pid ${process.pid} is not recorded: ${reason}\n`);
}
