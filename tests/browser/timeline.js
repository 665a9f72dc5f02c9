// Finds places on the timeline's canvas, and has a small trace to find them in.
import assert from "node:assert/strict";
import { canvasColour, nextFrames, span, textOf } from "./harness.js";

export const GUTTER = 240;
/** The middle of each lane of the small trace, from the top of the canvas. */
export const LANE_Y = { axis: 14, heading: 40, main: 64, mainChild: 82, worker: 106, counter: 140 };

const link = { cat: "app", name: "queue", id: 7, pid: 1 };
export const smallTrace = [
  { ph: "M", name: "thread_name", pid: 1, tid: 1, args: { name: "boss" } },
  { ph: "M", name: "thread_name", pid: 1, tid: 2, args: { name: "courier" } },
  span("frame", 0, 1000),
  span("submit", 100, 200, { args: { user: "ada", size: 12 } }),
  span("submit", 500, 50, { args: { user: "adam" } }),
  span("job", 600, 300, { tid: 2, args: { file: { owner: { id: 7 }, after: "x && y" } } }),
  { ...link, ph: "s", tid: 1, ts: 250 },
  { ...link, ph: "f", bp: "e", tid: 2, ts: 650 },
  { ph: "C", name: "queued", pid: 1, ts: 100, args: { jobs: 42 } },
];

/** The stretch in view, in microseconds. */
export async function viewOf(page) {
  await nextFrames(page);
  const [from, to] = (await textOf(page, "#window")).match(/[\d.]+/g).map((text) => text * 1e6);
  return { from, to, length: to - from };
}

export async function placeOf(page, time, y) {
  const { from, length } = await viewOf(page);
  const box = await page.locator("#canvas").boundingBox();
  return [box.x + GUTTER + ((time - from) / length) * (box.width - GUTTER), box.y + y];
}

export async function colourAt(page, time, y) {
  const [x] = await placeOf(page, time, y);
  return canvasColour(page, x - (await page.locator("#canvas").boundingBox()).x, y);
}

/** The tooltip of the title at this height. */
export async function titleAt(page, y) {
  await nextFrames(page);
  const box = await page.locator("#canvas").boundingBox();
  await page.mouse.move(box.x + 60, box.y + y);
  await page.mouse.move(box.x + 61, box.y + y);
  return textOf(page, "#tooltip");
}

export function assertNear(actual, expected) {
  assert.ok(Math.abs(actual - expected) < 3, `${actual} is not about ${expected}`);
}
