// The timeline, driven with the mouse and the keyboard.
import assert from "node:assert/strict";
import { test } from "node:test";
import { canvasColour, makeReport, nextFrames, openReport, span, textOf } from "./harness.js";

const GUTTER = 220;
/** The middle of each lane, from the top of the canvas. */
const LANE_Y = { axis: 14, heading: 40, main: 64, mainChild: 82, worker: 106, counter: 140 };
const link = { cat: "app", name: "queue", id: 7, pid: 1 };
const url = makeReport([
  span("frame", 0, 1000),
  span("submit", 100, 200, { args: { user: "ada", size: 12 } }),
  span("submit", 500, 50, { args: { user: "adam" } }),
  span("job", 600, 300, { tid: 2 }),
  { ...link, ph: "s", tid: 1, ts: 250 },
  { ...link, ph: "f", bp: "e", tid: 2, ts: 650 },
  { ph: "C", name: "queued", pid: 1, ts: 100, args: { jobs: 42 } },
]);

/** The stretch in view, in microseconds. */
async function viewOf(page) {
  await nextFrames(page);
  const [from, to] = (await textOf(page, "#window")).match(/[\d.]+/g).map((text) => text * 1e6);
  return { from, to, length: to - from };
}

async function placeOf(page, time, y) {
  const box = await page.locator("#canvas").boundingBox();
  const { from, length } = await viewOf(page);
  return [box.x + GUTTER + ((time - from) / length) * (box.width - GUTTER), box.y + y];
}

async function colourAt(page, time, y) {
  const [x] = await placeOf(page, time, y);
  return canvasColour(page, x - (await page.locator("#canvas").boundingBox()).x, y);
}

async function drag(page, from, to) {
  await page.mouse.move(...from);
  await page.mouse.down();
  await page.mouse.move(...to, { steps: 4 });
  await page.mouse.up();
}

function assertNear(actual, expected) {
  assert.ok(Math.abs(actual - expected) < 3, `${actual} is not about ${expected}`);
}

test("spans are drawn where they are", async () => {
  const page = await openReport(url);
  const blank = "255,255,255";
  assert.equal(await colourAt(page, 590, LANE_Y.worker), blank);
  assert.notEqual(await colourAt(page, 890, LANE_Y.worker), blank);
  assert.equal(await colourAt(page, 910, LANE_Y.worker), blank);
});

test("W, A, S and D zoom and pan, but not while typing", async () => {
  const page = await openReport(url);
  await page.keyboard.press("w", { delay: 300 });
  const zoomed = await viewOf(page);
  assert.ok(zoomed.length < 850);
  await page.keyboard.press("d");
  const moved = await viewOf(page);
  assert.ok(moved.from > zoomed.from);
  assertNear(moved.length, zoomed.length);
  await page.keyboard.press("a");
  assert.ok((await viewOf(page)).from < moved.from);
  await page.keyboard.press("s");
  const last = await viewOf(page);
  assert.ok(last.length > zoomed.length);
  await page.locator("#search").pressSequentially("ww");
  assert.deepEqual(await viewOf(page), last);
});

test("the wheel zooms about the pointer, and a drag pans", async () => {
  const page = await openReport(url);
  await page.mouse.move(...(await placeOf(page, 200, LANE_Y.main)));
  await page.keyboard.down("Control");
  await page.mouse.wheel(0, -160);
  await page.keyboard.up("Control");
  const zoomed = await viewOf(page);
  assertNear(zoomed.from, 100);
  assertNear(zoomed.to, 600);
  await drag(page, await placeOf(page, 500, LANE_Y.main), await placeOf(page, 300, LANE_Y.main));
  assertNear((await viewOf(page)).from, 300);
  assert.ok(await page.isHidden("#details"));
  await page.click("#zoom-all");
  assertNear((await viewOf(page)).length, 1000);
});

test("a drag along the axis zooms to that range", async () => {
  const page = await openReport(url);
  await drag(page, await placeOf(page, 700, LANE_Y.axis), await placeOf(page, 400, LANE_Y.axis));
  const { from, to } = await viewOf(page);
  assertNear(from, 400);
  assertNear(to, 700);
});

test("hovering tells a span's time and a counter's value", async () => {
  const page = await openReport(url);
  await page.mouse.move(...(await placeOf(page, 400, LANE_Y.main)));
  assert.equal(await textOf(page, "#tooltip"), "frame Duration: 1.00 ms Self: 750 µs");
  await page.mouse.move(...(await placeOf(page, 400, LANE_Y.counter)));
  assert.equal(await textOf(page, "#tooltip"), "42 sampled at 100 µs");
});

test("a click shows values and links, which can be followed", async () => {
  const page = await openReport(url);
  await page.mouse.click(...(await placeOf(page, 200, LANE_Y.mainChild)));
  assert.match(
    await textOf(page, "#details"),
    /^submit .*user ada size 12 .*Leads to job .*400 µs/,
  );
  await page.click("#details button");
  assert.match(await textOf(page, "#details"), /^job .*Caused by submit/);
  assertNear((await viewOf(page)).from, 510);
  await page.keyboard.press("Escape");
  assert.ok(await page.isHidden("#details"));
});

test("search dims the rest, and steps through matches from the longest", async () => {
  const page = await openReport(url);
  const colours = async () => [
    await colourAt(page, 290, LANE_Y.mainChild),
    await colourAt(page, 890, LANE_Y.worker),
  ];
  const [submit, job] = await colours();
  await page.fill("#search", "SUBM");
  assert.match(await textOf(page, "#matches"), /^2 matches/);
  assert.deepEqual(
    (await colours()).map((now, i) => now === [submit, job][i]),
    [true, false],
  );
  for (const duration of ["200 µs", "50.0 µs", "200 µs"]) {
    await page.keyboard.press("Enter");
    assert.ok((await textOf(page, "#details")).includes(`Duration ${duration}`));
  }
  for (const [query, count] of Object.entries({ ada: 2, "user=ada": 1, nothing: 0 })) {
    await page.fill("#search", query);
    assert.equal(parseInt(await textOf(page, "#matches")), count, query);
  }
});

test("a folded process opens again for a match inside it", async () => {
  const page = await openReport(url);
  const height = async () => (await page.locator("#tracks").boundingBox()).height;
  const openHeight = await height();
  await page.mouse.click(...(await placeOf(page, 500, LANE_Y.heading)));
  assert.ok((await height()) < openHeight);
  await page.fill("#search", "job");
  await page.keyboard.press("Enter");
  assert.equal(await height(), openHeight);
});

test("a large trace is merged, says so, and keeps its slow spans", async () => {
  const count = 500_000;
  // The one slow "tick" is shorter than every "bulk", so only its name's tail can save it.
  const events = Array.from({ length: count }, (_, i) =>
    i % 1000 ? span("bulk", 10 * i, 5) : span("tick", 10 * i, i === 7000 ? 3 : 1),
  );
  const page = await openReport(makeReport(events));
  assert.match(await textOf(page, "#merged"), /short spans merged into blocks/);
  assert.match(await textOf(page, "#table tbody"), /^bulk ?app 499,500 /);
  await page.fill("#search", "tick");
  await page.keyboard.press("Enter");
  assert.match(await textOf(page, "#details"), /^tick .*Duration 3.00 µs/);
});
