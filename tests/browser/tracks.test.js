// Many tracks, and tracks of fibers: filtering, pinning and finding them.
import assert from "node:assert/strict";
import { test } from "node:test";
import { makeReport, openReport, span, textOf } from "./harness.js";
import { GUTTER, LANE_Y, placeOf, titleAt } from "./timeline.js";

const FIRST_ROW_Y = LANE_Y.heading;
const link = { cat: "app", name: "wake", id: 1, pid: 1 };
const url = makeReport([
  { ph: "M", name: "process_name", pid: 1, tid: 1, args: { name: "python" } },
  { ph: "M", name: "process_labels", pid: 1, tid: 1, args: { labels: "GPU 0" } },
  ...Array.from({ length: 2000 }, (_, i) => [
    { ph: "M", name: "thread_name", pid: 1, tid: i + 1, args: { name: `pool-${i + 1}` } },
    span(`task ${i + 1}`, i, 500, { tid: i + 1 }),
  ]).flat(),
  { ...link, ph: "s", tid: 1, ts: 100 },
  { ...link, ph: "f", bp: "e", tid: 2000, ts: 2100 },
]);

test("each of 2,000 tracks has its own row, which a filter finds", async () => {
  const page = await openReport(url);
  await page.fill("#track-filter", "pool-1999, POOL-777");
  assert.equal(await titleAt(page, LANE_Y.main), "pool-777 (777) python (pid 1): GPU 0");
  assert.match(await titleAt(page, LANE_Y.main + 24), /^pool-1999 /);
  await page.fill("#search", "task 199");
  assert.equal(await textOf(page, "#matches"), "1 match, and 10 filtered out");
});

test("a pinned track stays on top, whatever is scrolled or filtered", async () => {
  const page = await openReport(url);
  const box = await page.locator("#canvas").boundingBox();
  await page.mouse.click(box.x + GUTTER - 13, box.y + LANE_Y.main + 2 * 24);
  await page.$eval("#scroller", (scroller) => (scroller.scrollTop = 20_000));
  assert.match(await titleAt(page, FIRST_ROW_Y), /^pool-3 /);
  assert.match(await titleAt(page, FIRST_ROW_Y + 48), /^pool-8\d\d /);
  await page.fill("#track-filter", "nothing");
  await page.mouse.click(...(await placeOf(page, 200, FIRST_ROW_Y)));
  assert.match(await textOf(page, "#details"), /^task 3 /);
  await page.keyboard.press("p");
  assert.doesNotMatch(await page.evaluate(() => location.hash), /pin=/);
});

test("following a link to a far track keeps both ends in view", async () => {
  const page = await openReport(url);
  await page.mouse.click(...(await placeOf(page, 200, LANE_Y.main)));
  await page.click("#details button:text-is('task 2000')");
  const { height } = await page.locator("#canvas").boundingBox();
  assert.match(await titleAt(page, FIRST_ROW_Y), /^pool-1 /);
  assert.match(await titleAt(page, height - 12), /^pool-2000 /);
});
