// The timeline, driven with the mouse and the keyboard.
import assert from "node:assert/strict";
import { test } from "node:test";
import { drag, eventually, focusOf, makeReport, openReport, span, textOf } from "./harness.js";
import { isChromium } from "./browsers.js";
import { LANE_Y, assertNear, colourAt, placeOf, smallTrace, viewOf } from "./timeline.js";

const url = makeReport(smallTrace);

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
  await page.mouse.wheel(0, -120);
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

test("two fingers zoom about the point between them", { skip: !isChromium }, async () => {
  const page = await openReport(url);
  const tools = await page.context().newCDPSession(page);
  const steps = [];
  for (const [type, ...times] of [
    ["Start", 400, 600],
    ["Move", 350, 650],
    ["Move", 300, 700],
    ["End"],
  ]) {
    const touchPoints = [];
    for (const time of times) {
      const [x, y] = await placeOf(page, time, LANE_Y.main);
      touchPoints.push({ id: touchPoints.length, x, y });
    }
    steps.push({ type: `touch${type}`, touchPoints });
  }
  for (const step of steps) {
    await tools.send("Input.dispatchTouchEvent", step);
  }
  const { from, to } = await viewOf(page);
  assertNear(from, 250);
  assertNear(to, 750);
  assert.ok(await page.isHidden("#details"));
});

test("a drag along the axis marks a range, which stays and has statistics", async () => {
  const page = await openReport(url);
  await drag(page, await placeOf(page, 700, LANE_Y.axis), await placeOf(page, 200, LANE_Y.axis));
  assertNear((await viewOf(page)).length, 1000);
  assertNear(parseInt((await textOf(page, "#range h3")).replace("A range of ", "")), 500);
  await drag(page, await placeOf(page, 700, LANE_Y.axis), await placeOf(page, 900, LANE_Y.axis));
  await page.click("#range button:text-is('Zoom to it')");
  const { from, to } = await viewOf(page);
  assertNear(from, 200);
  assertNear(to, 900);
  assert.ok(await page.isVisible("#range"));
  await page.keyboard.press("Escape");
  assert.ok(await page.isHidden("#range"));
});

test("a range counts only the time that lies in it", async () => {
  const page = await openReport(`${url}#range=200000,700000`);
  const rows = await page.locator("#range tbody tr").allInnerTexts();
  assert.deepEqual(
    rows.map((row) => row.replace(/\s+/g, " ")),
    [
      "frame 1 500 µs 350 µs 1.00 ms 1.00 ms 1.00 ms",
      "submit 2 150 µs 150 µs 50.0 µs 200 µs 200 µs",
      "job 1 100 µs 100 µs 300 µs 300 µs 300 µs",
    ],
  );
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
    /^submit .*user ada size 12 .*Leads to job .*received 400 µs after it was sent/,
  );
  await page.click("#details button:text-is('job')");
  assert.match(await textOf(page, "#details"), /^job .*Caused by submit/);
  const { from, to } = await viewOf(page);
  assert.ok(from <= 100 && to >= 900, "both ends are in view");
  assert.equal(await focusOf(page), "canvas");
  await page.keyboard.press("Escape");
  assert.ok(await page.isHidden("#details"));
});

test("a link that is tied to its source's start says what its time counts from", async () => {
  const flow = { cat: "app", name: "launch", pid: 1 };
  const page = await openReport(
    makeReport([
      span("launch", 0, 500),
      span("early", 400, 50, { tid: 2 }),
      span("late", 700, 50, { tid: 2 }),
      ...[400, 700].flatMap((ts) => [
        { ...flow, id: ts, ph: "s", tid: 1, ts: 0 },
        { ...flow, id: ts, ph: "f", bp: "e", tid: 2, ts },
      ]),
    ]),
  );
  await page.mouse.click(...(await placeOf(page, 100, LANE_Y.main)));
  const details = await textOf(page, "#details");
  assert.match(
    details,
    /early on thread 2 it began while this span was still running, 400 µs after its start/,
  );
  assert.match(details, /late on thread 2 it began 200 µs after this span ended/);
});

test("the options offered for the view keep the span that fills it", async () => {
  let page = await openReport(`${url}#view=350000,450000`);
  const options = (await textOf(page, "#window")).split(" ");
  page = await openReport(makeReport(smallTrace, ...options));
  await page.mouse.click(...(await placeOf(page, 400, LANE_Y.main)));
  assert.match(await textOf(page, "#details"), /^frame .*Duration 1.00 ms/);
});

test("the panel opens below the span that was clicked, and both are on the screen", async () => {
  const events = Array.from({ length: 60 }, (_, i) => span(`work ${i}`, 0, 1000, { tid: i + 1 }));
  const page = await openReport(makeReport(events), { height: 700 });
  await page.$eval("#scroller", (scroller) => scroller.scrollIntoView({ block: "end" }));
  const before = await page.locator("#canvas").boundingBox();
  const y = LANE_Y.main + 24 * Math.floor((before.height - LANE_Y.main - 10) / 24);
  await page.mouse.click(before.x + 600, before.y + y);
  await eventually(async () => {
    const canvas = await page.locator("#canvas").boundingBox();
    const panel = await page.locator("#details").boundingBox();
    assert.equal(canvas.height, before.height);
    assert.ok(canvas.y + y > 50 && canvas.y + y < panel.y && panel.y + panel.height <= 700);
  });
});

test("the arrow keys reach every span, and Esc closes one thing at a time", async () => {
  const page = await openReport(url);
  await page.focus("#zoom-all");
  await page.keyboard.press("Tab");
  assert.equal(await focusOf(page), "canvas");
  assert.equal(
    await page.$eval("#timeline .card", (card) => getComputedStyle(card).outlineStyle),
    "solid",
  );
  for (const [key, expected] of [
    ["ArrowRight", /^frame/],
    ["ArrowDown", /^submit.* 200 µs/],
    ["ArrowRight", /^submit.* 50.0 µs/],
    ["ArrowDown", /^job/],
  ]) {
    await page.keyboard.press(key);
    assert.match(await textOf(page, "#details"), expected);
  }
  await page.keyboard.press("m");
  assert.equal(await textOf(page, "#range h3"), "A range of 300 µs");
  await page.keyboard.press("Tab");
  await page.keyboard.press("Escape");
  assert.deepEqual(
    [await page.isVisible("#details"), await page.isVisible("#range")],
    [false, true],
  );
  assert.equal(await focusOf(page), "canvas");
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
  await page.keyboard.press("Escape");
  assert.deepEqual([await page.inputValue("#search"), await focusOf(page)], ["", "canvas"]);
});

test("search finds values as the page prints them, threads and comparisons", async () => {
  const page = await openReport(url);
  const counts = {
    ada: 2,
    "user=ada": 1,
    "file.owner.id = 7": 1,
    "file.owner.id = 70": 0,
    "file.after = x && y": 0,
    'file.after = "x && y"': 1,
    "size >= 12": 1,
    "size > 12": 0,
    courier: 1,
    'name = "submit" && duration < 0.1ms': 1,
    nothing: 0,
  };
  for (const [query, count] of Object.entries(counts)) {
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
  assert.match(await textOf(page, "#merged"), /short events merged into blocks/);
  assert.match(await textOf(page, "#table tbody"), /^bulk ?app 499,500 /);
  await page.fill("#search", "tick");
  await page.keyboard.press("Enter");
  assert.match(await textOf(page, "#details"), /^tick .*Duration 3.00 µs/);
  await page.click("#table tr.span >> nth=0");
  await page.click("tr.opened button.bar-line");
  assert.match(await textOf(page, "#details"), /^bulk .*Duration 5.00 µs/);
});
