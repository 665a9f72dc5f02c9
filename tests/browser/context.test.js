// What a trace knows besides its spans: thread states, a lock's holder, queues, fibers and samples.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { makeReport, openReport, span, textOf } from "./harness.js";
import { LANE_Y, colourAt, placeOf, titleAt, viewOf } from "./timeline.js";

const PERIOD = 20_000;
const metadata = (name, tid, args) => ({ ph: "M", name, pid: 1, tid, ts: 0, args });
const named = (tid, name) => metadata("thread_name", tid, { name });

/** A thread's state, as `etch convert` writes it. */
function state(reason, ts, dur, values = {}, tid = 1) {
  const args = { reason, duration_ns: 1000 * dur, ...values };
  return { ph: "T", name: "S", pid: 1, tid, ts, dur, args };
}

/** `each` gives the events of one period. Every hundredth is slow. */
function periods(each) {
  return Array.from({ length: 1000 }, (_, i) => each(i * PERIOD, i % 100 === 7, i)).flat();
}

const lockUrl = makeReport([
  named(1, "server"),
  named(2, "janitor"),
  ...periods((start, isSlow, i) => [
    span("request", start, isSlow ? 9500 + i : 500),
    state("io", start + 10, 200, { call: "fsync", target: "/home/ada/db/wal.log" }),
    ...(isSlow
      ? [
          state("lock", start + 300, 9000 + i, { holder_tid: 2 }),
          span("compact", start + 250, 9050 + i, { tid: 2 }),
        ]
      : []),
  ]),
]);

test("a thread's states lie under it, and a lock's leads to its holder", async () => {
  const start = 7 * PERIOD;
  const page = await openReport(`${lockUrl}#view=${1000 * start},${1000 * (start + 10_000)}`);
  await page.locator("#canvas").scrollIntoViewIfNeeded();
  const stateColours = [];
  for (const offset of [100, 9000]) {
    stateColours.push(await colourAt(page, start + offset, LANE_Y.mainChild - 4));
  }
  assert.equal(new Set([...stateColours, "255,255,255"]).size, 3);
  await page.mouse.click(...(await placeOf(page, start + 5000, LANE_Y.mainChild)));
  assert.match(await textOf(page, "#details"), /^waiting for a lock .*Held by janitor \(2\), in/);
  await page.click("#details button:text-is('compact')");
  assert.match(await textOf(page, "#details"), /^compact .*Duration 9.06 ms .*On janitor/);
});

test("a state that began before the first event does not put the view before zero", async () => {
  const page = await openReport(makeReport([state("sleep", 0, 150), span("work", 100, 900)]));
  assert.match(await textOf(page, "#window"), /^--from 0s /);
});

test("a window inside a hang shows the span and the wait that fill it", async () => {
  const events = [
    metadata("etch_process_context", 1, { context: 3, is_seen_alive: true, alive_offset_ns: 9e9 }),
    span("start", 0, 5),
    { ph: "B", cat: "app", name: "request", pid: 1, tid: 1, ts: 10 },
    state("lock", 20, 8e6, { ongoing: true }),
  ];
  const page = await openReport(makeReport(events, "--from=2s", "--to=3s"));
  assert.equal(await textOf(page, "#window"), "--from 2s --to 3s");
  await page.mouse.click(...(await placeOf(page, 2.5e6, LANE_Y.main)));
  assert.match(await textOf(page, "#details"), /^request .*over 9.00 s: .* waiting for a lock$/);
});

test("a slow span's panel says what its thread waited for, and names no folder", async () => {
  const page = await openReport(lockUrl);
  await page.click("#explanation td.number button");
  assert.match(
    await textOf(page, "#details"),
    /While it was open 9.91 ms waiting for a lock held by janitor \(2\), in compact 200 µs .*fsync \(wal.log\)/,
  );
  assert.ok(!readFileSync(new URL(lockUrl), "utf8").includes("/home/ada"));
});

test("the holder in an explanation, and what went on meanwhile, are links", async () => {
  for (const words of ["held by janitor (compact)", "compact"]) {
    const page = await openReport(lockUrl);
    const where = words === "compact" ? "table" : ".bars";
    await page.click(`#explanation ${where} button:has-text("${words}")`);
    assert.match(await textOf(page, "#details"), /^compact .*Duration 9.96 ms/);
    const { from, to } = await viewOf(page);
    assert.ok(from <= 907 * PERIOD && to >= 907 * PERIOD + 10_407, "the slow span is in view too");
  }
});

test("a region of the heat map is charged to the lock", async () => {
  const page = await openReport(`${lockUrl}#region=0,99,999,20`);
  assert.match(
    await textOf(page, "#region"),
    /^10 request spans .*extra 9.46 ms went request: waiting for a lock \(compact\) 9.46 ms 100%/,
  );
});

test("a wait in a queue leads to what was ahead in it", async () => {
  const flow = (ph, id, tid, ts) => ({
    ph,
    bp: "e",
    cat: "app",
    name: "post",
    pid: 1,
    id,
    tid,
    ts,
  });
  const page = await openReport(
    makeReport(
      periods((start, isSlow, i) => {
        const wait = isSlow ? 8000 + i : 0;
        return [
          span("call", start + 100, 500 + wait),
          span("job", start + 200 + wait, 300, { tid: 2 }),
          flow("s", i, 1, start + 150),
          flow("f", i, 2, start + 200 + wait),
          ...(isSlow ? [span("housekeeping", start, 190 + wait, { tid: 2 })] : []),
        ];
      }),
    ),
  );
  await page.click("#explanation button:has-text('queued behind housekeeping')");
  assert.match(await textOf(page, "#details"), /^housekeeping .*Duration 9.10 ms/);
  await page.click("#explanation button:text-is('call → job')");
  assert.match(
    await textOf(page, "#details"),
    /^job .*8.96 ms after .*, queued behind housekeeping/,
  );
  await page.click("#details button:text-is('housekeeping')");
  assert.match(await textOf(page, "#details"), /^housekeeping .*Duration 9.10 ms/);
});

test("a fiber has a track, and its span tells its time switched out and its thread's waits", async () => {
  const run = (thread, start, end) => metadata("etch_fiber_run", 100, { thread, start, end });
  const page = await openReport(
    makeReport([
      ...[1, 2].map((tid) => metadata("etch_track", tid, { kind: "thread", track: tid })),
      metadata("etch_track", 100, { kind: "fiber", track: 3, number: 1 }),
      named(100, "parser"),
      run(1, 0, 200),
      run(2, 700, 1000),
      span("parse", 0, 1000, { tid: 100 }),
      state("sleep", 300, 300, {}, 1),
      state("cpu_wait", 800, 150, {}, 2),
    ]),
  );
  await page.fill("#track-filter", "parser");
  assert.match(await titleAt(page, LANE_Y.main), /^fiber parser/);
  await page.mouse.click(...(await placeOf(page, 800, LANE_Y.main)));
  assert.match(await textOf(page, "#details"), /^running on thread 2 .*Duration 300 µs/);
  await page.mouse.click(...(await placeOf(page, 500, LANE_Y.mainChild)));
  assert.match(
    await textOf(page, "#details"),
    /^parse .*While it was open 500 µs switched out 150 µs waiting for a CPU$/,
  );
});

test("samples are in the flame graph, under their spans and on their own", async () => {
  const stack = ["(root)", "main", "serve", "lookup", "rehash"];
  const nodes = stack.map((functionName, i) => ({
    id: i + 1,
    parent: i || undefined,
    callFrame: { functionName, scriptId: 1, url: "file:///home/ada/table.js" },
  }));
  // One sample each 100 µs: serve, then in the span `query` lookup and rehash, and last main.
  const samples = [3, 3, 4, 5, 5, 5, 2, 2];
  const data = {
    cpuProfile: { nodes, samples },
    timeDeltas: samples.map((_, i) => (i ? 100 : 50)),
  };
  const profile = { ph: "P", pid: 1, tid: 1, id: 1 };
  const url = makeReport([
    { ...profile, name: "Profile", ts: 0, args: { data: { startTime: 0 } } },
    { ...profile, name: "ProfileChunk", ts: 900, args: { data } },
    span("request", 0, 600),
    span("query", 200, 400),
  ]);
  const page = await openReport(url);
  const frames = () => page.locator(".frame").allInnerTexts();
  assert.deepEqual(await frames(), [
    "Samples inside spans (600 µs)",
    "request (600 µs)",
    "query (400 µs)",
    "main (200 µs)",
    "serve (400 µs)",
    "serve (200 µs)",
    "lookup (400 µs)",
    "rehash (300 µs)",
  ]);
  await page.hover(".frame:has-text('rehash')");
  assert.match(await textOf(page, "#tooltip"), /^rehash 300 µs sampled 300 µs self table.js/);
  await page.selectOption("#flame select", "Samples on the CPU");
  assert.deepEqual((await frames()).slice(1, 3), ["main (800 µs)", "serve (600 µs)"]);
  assert.ok(!readFileSync(new URL(url), "utf8").includes("/home/ada"));
});
