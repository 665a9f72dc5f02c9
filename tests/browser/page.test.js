// The parts of the page around the timeline.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { isChromium } from "./browsers.js";
import { canvasColour, drag, focusOf, folder, makeReport, nextFrames } from "./harness.js";
import { openReport, span, textOf } from "./harness.js";

/** One request in a hundred, all of one tenant's, is held up by a collection. */
function requests() {
  return Array.from({ length: 1000 }, (_, i) => {
    const start = i * 10_000;
    const pause = i % 100 === 7 ? 2000 + i : 0;
    const heap = { usedHeapSizeBefore: 8 << 20, usedHeapSizeAfter: 2 << 20 };
    const collection = [
      span("MajorGC", start + 400, pause, { args: heap }),
      span("V8.GC_MC_MARK", start + 400, pause),
    ];
    return [
      span("request", start, 500 + pause, { args: { tenant: pause ? "blue" : "red" } }),
      span("render", start + 10, 300),
      ...(pause ? collection : []),
    ];
  }).flat();
}

const url = makeReport(requests());
const namesInTable = (page) => page.locator("#table td.name button").allInnerTexts();

test("the worst tail is explained, and leads to its worst span", async () => {
  const page = await openReport(url);
  const explanation = await textOf(page, "#explanation");
  assert.match(explanation, /slowest 10 of 1,000 request spans .* gc pause \(v8\) 2.46 ms 100%/);
  assert.match(explanation, /tenant = blue 100% 0%/);
  await page.click("#explanation td.number button");
  assert.match(await textOf(page, "#details"), /^request .*Duration 3.41 ms .*tenant blue/);
  await page.click("#explanation button:text-is('tenant = blue')");
  assert.match(await textOf(page, "#matches"), /^1 of 10,/);
});

test("a value that marks the slow spans is printed whole, and found as it is printed", async () => {
  for (const value of ["18446744073709551557", "0.1", "true", "null", '"a \\" && b"']) {
    const events = Array.from({ length: 1000 }, (_, i) => {
      const isSlow = i % 100 === 7;
      const args = { user: { id: isSlow ? "VALUE" : "other" } };
      return span("request", 1e4 * i, isSlow ? 5000 : 500, { args });
    });
    const page = await openReport(makeReport(JSON.stringify(events).replaceAll('"VALUE"', value)));
    const link = page.locator("#explanation button", { hasText: "user.id" });
    assert.equal(await link.innerText(), `user.id = ${value}`);
    await link.click();
    assert.match(await textOf(page, "#matches"), /^1 of 10,/, value);
  }
});

test("the table sorts, filters and opens a histogram", async () => {
  const page = await openReport(url);
  assert.deepEqual((await namesInTable(page)).slice(0, 2), ["request", "render"]);
  await page.click("#table th button:text-is('Max')");
  assert.equal((await namesInTable(page)).at(-1), "render");
  await page.click("#table th button:text-is('Max')");
  assert.equal((await namesInTable(page))[0], "render");
  await page.fill("#filter", "requ");
  assert.deepEqual(await namesInTable(page), ["request"]);
  await page.click("#table tr.span");
  assert.match(await textOf(page, "tr.opened"), /^500 µs to 1 ms 990 spans 99% .* 5 ms 10 spans/);
  await page.click("tr.opened button.link");
  assert.match(await textOf(page, "#details"), /^request .*Duration 3.41 ms/);
  await page.click("tr.opened button.bar-line >> nth=0");
  assert.match(await textOf(page, "#matches"), /^1 of 990,/);
  assert.match(await textOf(page, "#details"), /^request .*Duration 500 µs/);
  await page.focus("tr.opened button.link");
  await page.keyboard.press("Escape");
  assert.deepEqual([await page.locator("tr.opened").count(), await focusOf(page)], [0, "request"]);
});

test("the longest of a row is its own maximum", async () => {
  const page = await openReport(
    makeReport([
      span("load", 0, 30),
      span("load", 100, 70),
      span("load", 200, 900, { cat: "other" }),
      { ph: "B", cat: "app", name: "load", pid: 1, tid: 2, ts: 0 },
    ]),
  );
  await page.click("#table tr.span:has-text('app')");
  await page.click("tr.opened button.link");
  assert.match(await textOf(page, "#details"), /^load .*Duration 70.0 µs .*Category app/);
});

test("a sparkline keeps room for the buckets that are empty", async () => {
  const page = await openReport(makeReport([span("fast", 0, 1), span("slow", 10, 1000)]));
  const bars = await page.$$eval(".sparkline path", (paths) =>
    paths.map((path) => path.getBBox().width),
  );
  // Ten buckets lie from 1 µs to 2 ms, in 168 pixels.
  assert.deepEqual(bars.map(Math.round), [16, 16]);
});

test("a region of the heat map is explained and listed", async () => {
  const page = await openReport(url);
  const box = await page.locator(".heat").boundingBox();
  await drag(page, [box.x + 2, box.y + 2], [box.x + box.width / 2 + 10, box.y + 80]);
  const region = await textOf(page, "#region");
  assert.match(region, /^5 request spans took .* 2.71 ms on average, and the others 514 µs/);
  assert.match(
    region,
    /etch explain trace\d+.json request --above [\d.]+ms --from 0s --to [\d.]+s$/,
  );
  await page.click("#region td button");
  assert.match(await textOf(page, "#details"), /^request .*Duration 2.91 ms/);
  await page.click("#region .note button");
  assert.match(await textOf(page, "#matches"), /^1 of 5,/);
  await page.focus(".heat");
  await page.keyboard.press("Escape");
  assert.ok(await page.isHidden("#region"));
  await page.keyboard.press("ArrowUp");
  assert.match(await textOf(page, "#region"), /^10 request spans/);
});

test("the flame graph is to scale, and zooms to a frame", async () => {
  const page = await openReport(url);
  const render = page.locator(".frame", { hasText: "render" });
  const share = async () =>
    (await render.boundingBox()).width / (await page.locator(".frames").boundingBox()).width;
  assert.equal((await share()).toFixed(2), (300 / 524.57).toFixed(2));
  await render.click();
  assert.equal(await share(), 1);
  await page.click(".frame.above");
  assert.ok((await share()) < 1);
});

test("the keyboard moves through the flame graph, and keeps its place in a zoom", async () => {
  const page = await openReport(url);
  await page.focus(".frame[tabindex='0']");
  for (const key of ["ArrowDown", "ArrowDown", "ArrowRight", "Enter"]) {
    await page.keyboard.press(key);
  }
  assert.match(await focusOf(page), /^MajorGC/);
  assert.equal(await page.locator(".frame", { hasText: "render" }).count(), 0);
  await page.keyboard.press("Escape");
  assert.match(await focusOf(page), /^Spans of all threads/);
});

test("a pause's panel has its cycle, heap, phases and the spans that it stopped", async () => {
  const page = await openReport(url);
  await page.click("#collectors .verdict td button");
  const details = await textOf(page, "#details");
  assert.match(details, /Duration 2.91 ms .*Cycle \d+ .*Heap 8.00 MiB before, 2.00 MiB after/);
  assert.match(details, /Phases.* 2.91 ms \S*MARK Spans that it stopped thread 1 request$/);
  await page.focus("#collectors .chart-frame");
  await page.keyboard.press("ArrowRight");
  await page.keyboard.press("Enter");
  assert.match(await textOf(page, "#details"), /Duration 2.01 ms .*On v8 pauses/);
});

test("a pause lists a span that ended while the other threads were being started", async () => {
  const page = await openReport(
    makeReport([span("gc.pause", 100, 100, { cat: "gc" }), span("query", 0, 190, { tid: 2 })]),
  );
  await page.click("#collectors .verdict td button");
  assert.match(await textOf(page, "#details"), /Spans that it stopped thread 2 query$/);
});

test("a GC log's page leads with the collector's verdict, and counts stalls", async () => {
  const lines = Array.from(
    { length: 30 },
    (_, i) =>
      `[${i}.500s][info][gc] GC(${i}) Pause Young (Normal) (G1 Evacuation Pause) 24M->4M(256M) ${i === 9 ? 400 : 3}.0ms\n`,
  );
  const page = await openReport(
    makeReport(`${lines.join("")}[31.000s][info][gc] Allocation Stall (main) 250.000ms\n`),
  );
  assert.deepEqual((await page.locator("main h2:visible").allInnerTexts()).slice(0, 1), [
    "Garbage collection",
  ]);
  assert.match(
    await textOf(page, ".verdict"),
    /^The collector .*G1 Evacuation Pause 9 \S+ s 400 ms/,
  );
  assert.match(await textOf(page, "#overview"), /GC stalls in all 250 ms/);
  assert.match(await textOf(page, "#collectors .tiles"), /Stalls 250 ms/);
});

test("the GC charts have units, and a pause leads to the timeline", async () => {
  const page = await openReport(url);
  const charts = await page.locator("#collectors .charts .card").allTextContents();
  const expected = [/Pauses.*2 ms.*8 s/, /Heap.*8 MiB/, /phase.*MARK24.6 ms/, /MMU.*50%.*10 ms/];
  expected.forEach((pattern, index) => assert.match(charts[index], pattern));
  const stems = page.locator("#collectors path.series.gc").first();
  await stems.scrollIntoViewIfNeeded();
  const box = await stems.boundingBox();
  await page.mouse.click(box.x + box.width, box.y);
  assert.match(await textOf(page, "#details"), /Duration 2.91 ms .*On v8 pauses/);
});

test("the theme follows the system and the button", { skip: !isChromium }, async () => {
  const page = await openReport(url);
  await page.emulateMedia({ colorScheme: "dark" });
  await nextFrames(page);
  assert.equal(await canvasColour(page, 1, 1), "26,30,36");
  await page.click("#theme");
  await nextFrames(page);
  assert.equal(await canvasColour(page, 1, 1), "255,255,255");
  await page.emulateMedia({ colorScheme: "light" });
});

test("a narrow screen needs no sideways scrolling, and cuts off no count", async () => {
  const page = await openReport(`${url}#open=0&range=1,9000000000&region=0,99,99,9`, {
    width: 390,
  });
  await page.click("tr.opened button.link");
  assert.ok((await page.evaluate(() => document.documentElement.scrollWidth)) <= 390);
  const counts = ".bars .number, #matches, .tiles dd, tr.span td:nth-child(2)";
  const ends = await page.$$eval(counts, (all) =>
    all.map((each) => each.getBoundingClientRect().right),
  );
  assert.ok(Math.max(...ends) <= 380);
});

test("warnings come first, with what was open when the trace stopped", async () => {
  const begin = (name, ts) => ({ ph: "B", name, pid: 1, tid: 1, ts });
  const events = [begin("serve", 0), span("parse", 1, 5), begin("store", 9), span("cut", 10, 5)];
  const page = await openReport(makeReport(JSON.stringify(events).slice(0, -20)));
  assert.match(await textOf(page, "#overview > .warning:first-child"), /the file ends/);
  assert.match(await textOf(page, ".open-stacks"), /thread 1 serve > store$/);
  await page.click(".open-stacks button:last-child");
  assert.match(await textOf(page, "#details"), /^store .*never ended/);
});

test("a warning has no folder in it, and its time is on the axis", async () => {
  const report = makeReport([span("outer", 5e9, 1000), span("inner", 5e9 + 250, 2000)]);
  const page = await openReport(report);
  assert.match(
    await textOf(page, "#overview .warning"),
    /^trace\d+.json: .*at 0.000250*s: "inner"/,
  );
  assert.ok(!readFileSync(new URL(report), "utf8").includes(folder));
});

test("a report of a part says so, and shows that part", async () => {
  const page = await openReport(makeReport(requests(), "--from=2s", "--to=3s"));
  assert.match(await textOf(page, "#overview"), /^This report covers a selected part.*Spans 202 /);
  assert.equal(await textOf(page, "#window"), "--from 2s --to 3s");
});

test("names and values stay text", async () => {
  const text = "</script><!--<script><img src=x onerror=console.log(1)>";
  const events = [
    { ph: "M", name: "thread_name", pid: 1, tid: 1, args: { name: text } },
    span(text, 0, 900, { cat: text, args: { [text]: text } }),
    span(text, 1000, 5, { cat: text }),
  ];
  const page = await openReport(makeReport(events));
  await page.focus("#canvas");
  await page.keyboard.press("ArrowRight");
  assert.deepEqual(await namesInTable(page), [text]);
  assert.equal((await textOf(page, "#details")).split(text).length - 1, 5);
  assert.equal(await page.locator("img").count(), 0);
});

test("traces with next to nothing in them give a page", async () => {
  const traces = [
    [],
    [span("zero", 5, 0)],
    [{ ph: "B", name: "open", pid: 1, tid: 1, ts: 0 }],
    [{ ph: "i", name: "point", pid: 1, tid: 1, ts: 0 }],
    [{ ph: "C", name: "level", pid: 1, ts: 0, args: { value: -1 } }],
    [span("early", 0, 1), span("late", 1.7e15, 1)],
    "[0.5s][info][gc] GC(0) Pause Young (Normal) (G1 Evacuation Pause) 24M->4M(256M) 3.5ms\n",
  ];
  for (const trace of traces) {
    const page = await openReport(makeReport(trace));
    await page.keyboard.press("w");
    await nextFrames(page);
    assert.doesNotMatch(await textOf(page, "main"), /NaN|undefined|Infinity|null/);
    assert.match(await textOf(page, "#overview"), /Spans \d/);
  }
});
