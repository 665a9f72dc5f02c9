// The parts of the page around the timeline.
import assert from "node:assert/strict";
import { test } from "node:test";
import { canvasColour, makeReport, nextFrames, openReport, span, textOf } from "./harness.js";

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
  await page.click("#explanation button");
  assert.match(await textOf(page, "#details"), /^request .*Duration 3.41 ms .*tenant blue/);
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
  await page.click("tr.opened button");
  assert.match(await textOf(page, "#details"), /^request .*Duration 3.41 ms/);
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

test("the theme follows the system and the button, on the canvas too", async () => {
  const page = await openReport(url, { colorScheme: "dark" });
  assert.equal(await canvasColour(page, 1, 1), "26,30,36");
  await page.click("#theme");
  await nextFrames(page);
  assert.equal(await canvasColour(page, 1, 1), "255,255,255");
});

test("a narrow screen needs no sideways scrolling", async () => {
  const page = await openReport(url, { width: 400 });
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 400);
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
  await page.click("#explanation button");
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
