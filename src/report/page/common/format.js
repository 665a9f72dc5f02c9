// Numbers for people, written as the command writes them, and round numbers for axes.

const UNKNOWN_TEXT = "–";
const TIME_UNITS = ["ns", "µs", "ms", "s"];
const BYTE_UNITS = ["B", "KiB", "MiB", "GiB", "TiB"];
const plainNumbers = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 15 });
const shortNumbers = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 4 });

/**
 * Three significant digits, in the largest unit that leaves a whole part.
 * @param {?number} amount
 * @param {string[]} units
 * @param {number} step
 */
function formatScaled(amount, units, step) {
  if (amount === null) {
    return UNKNOWN_TEXT;
  }
  let unit = 0;
  while (Math.abs(amount) >= 999.5 && unit + 1 < units.length) {
    amount /= step;
    unit++;
  }
  const size = Math.abs(amount);
  const decimals = unit === 0 || size >= 99.95 ? 0 : size >= 9.995 ? 1 : 2;
  return `${amount.toFixed(decimals)} ${units[unit]}`;
}

/** @param {?number} ns */
export function formatDuration(ns) {
  return formatScaled(ns, TIME_UNITS, 1000);
}

/** @param {?number} bytes */
export function formatBytes(bytes) {
  return formatScaled(bytes, BYTE_UNITS, 1024);
}

/** @param {?number} count */
export function formatCount(count) {
  return count === null ? UNKNOWN_TEXT : plainNumbers.format(count);
}

/**
 * @param {number} count
 * @param {string} singular
 */
export function counted(count, singular, plural = `${singular}s`) {
  return `${formatCount(count)} ${count === 1 ? singular : plural}`;
}

/** @param {?number} share */
export function formatShare(share) {
  if (share === null) {
    return UNKNOWN_TEXT;
  }
  const percent = 100 * share;
  if (percent > 0 && percent < 0.05) {
    return "<0.1%";
  }
  const isNearlyAll = percent >= 99.5 && percent < 99.95;
  return `${percent.toFixed((percent !== 0 && Math.abs(percent) < 9.95) || isNearlyAll ? 1 : 0)}%`;
}

/**
 * @param {number} value
 * @param {string} unit a counter's
 */
export function formatSample(value, unit) {
  if (unit === "bytes" || unit === "B") {
    return formatBytes(value);
  }
  if (unit === "ns") {
    return formatDuration(value);
  }
  const numbers = Number.isInteger(value) ? plainNumbers : shortNumbers;
  return `${numbers.format(value)} ${unit}`.trim();
}

/**
 * With every digit that it has and no more: "1.2005 s", "20 ms".
 * @param {number} ns
 * @param {number} scaleNs picks the unit, so that an axis can have one
 */
export function formatExactTime(ns, scaleNs = ns) {
  const unit = Math.min(Math.floor(Math.log10(Math.max(scaleNs, 1)) / 3), TIME_UNITS.length - 1);
  return `${plainNumbers.format(Math.round(ns) / 1000 ** unit)} ${TIME_UNITS[unit]}`;
}

/**
 * As the command's options and the search take it: "1.25ms".
 * @param {number} ns
 */
export function formatOptionTime(ns) {
  return formatExactTime(ns).replace("µ", "u").replace(/[ ,]/g, "");
}

/**
 * The reverse; NaN for any other text.
 * @param {string} text
 */
export function parseTime(text) {
  const [, amount, unit] = /^([\d.]+) ?(ns|us|µs|ms|s)$/.exec(text) ?? [];
  return Math.round(Number(amount) * 1000 ** TIME_UNITS.indexOf(unit?.replace("u", "µ")));
}

/**
 * As one word of a shell's command.
 * @param {string} text
 */
export function formatShellWord(text) {
  return /^[\w./:][\w./:-]*$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

/**
 * The options that select a stretch of time.
 * @param {number} fromNs
 * @param {number} toNs
 */
export function formatWindow(fromNs, toNs) {
  const seconds = (/** @type {number} */ ns) => (ns / 1e9).toFixed(9).replace(/\.?0+$/, "");
  return `--from ${seconds(Math.floor(fromNs))}s --to ${seconds(Math.ceil(toNs))}s`;
}

/**
 * The least of 1, 2, 5, 10, 20... that is at least `least`.
 * @param {number} least
 */
export function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
}

/**
 * The multiples of `step` from `low` to `high`.
 * @param {number} low
 * @param {number} high
 * @param {number} step
 */
export function multiplesBetween(low, high, step) {
  const first = Math.ceil(low / step);
  const length = Math.floor(high / step) - first + 1;
  return Array.from({ length }, (_, index) => (first + index) * step);
}
