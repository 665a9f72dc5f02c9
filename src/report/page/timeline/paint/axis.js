// Draws the time axis, and the range that is marked on it.
import { formatDuration, formatExactTime } from "../../common/format.js";
import { clamp } from "../../common/numbers.js";
import { AXIS_HEIGHT } from "../view.js";

/**
 * @typedef {import("./pen.js").Pen} Pen
 * @typedef {import("../scene.js").Scene} Scene
 */

export const LEAST_TICK_DISTANCE = 90;
const AXIS_MIDDLE = AXIS_HEIGHT / 2 + 2;
const RANGE_OPACITY = 0.1;

/**
 * Where the view lies in the whole trace.
 * @param {Pen} pen
 * @param {Scene} scene
 */
function paintPosition(pen, { view, theme }) {
  const scale = view.plotWidth / (view.lastNs - view.firstNs);
  const width = Math.max(view.spanNs * scale, 6);
  const left = Math.min(view.gutter + (view.fromNs - view.firstNs) * scale, view.width - width);
  if (width < view.plotWidth - 1) {
    pen.box(theme.band, view.gutter, 0, view.plotWidth, 4);
    pen.box(theme.accent, left, 0, width, 4);
  }
}

/**
 * Once labels would grow long, they count from a round time that is shown in the gutter.
 * @param {Pen} pen
 * @param {Scene} scene
 * @param {number[]} ticks
 * @param {number} stepNs
 */
export function paintAxis(pen, scene, ticks, stepNs) {
  const { view, theme } = scene;
  const roundNs = 10 ** Math.ceil(Math.log10(view.spanNs));
  const hasOrigin = view.gutter && view.toNs / stepNs > 1e4;
  const originNs = hasOrigin ? Math.floor(view.fromNs / roundNs) * roundNs : 0;
  pen.box(theme.card, 0, 0, view.width, AXIS_HEIGHT);
  pen.box(theme.line, 0, AXIS_HEIGHT - 1, view.width, 1);
  const title = originNs ? `time after ${formatExactTime(originNs)}` : "time in the trace";
  pen.write(theme.quiet, title, 9, AXIS_MIDDLE, view.gutter - 12);
  for (const tick of ticks) {
    const x = Math.round(view.xOf(tick));
    const label = (originNs ? "+" : "") + formatExactTime(tick - originNs, view.toNs - originNs);
    pen.box(theme.line, x, 8, 1, AXIS_HEIGHT - 8);
    if (x + 4 + pen.widthOf(label) < view.width) {
      pen.write(theme.quiet, label, x + 4, AXIS_MIDDLE, LEAST_TICK_DISTANCE);
    }
  }
  paintPosition(pen, scene);
}

/**
 * @param {Pen} pen
 * @param {Scene} scene
 */
export function paintRange(pen, { range, theme, view }) {
  if (!range || range[1] < view.fromNs || range[0] > view.toNs) {
    return;
  }
  const edges = range.map((ns) => Math.round(view.nearXOf(ns)));
  const [left, right] = edges.map((x) => clamp(x, view.gutter, view.width));
  pen.context.globalAlpha = RANGE_OPACITY;
  pen.box(theme.accent, left, 0, right - left, view.height);
  pen.context.globalAlpha = 1;
  for (const x of edges.filter((edge) => edge >= view.gutter)) {
    pen.box(theme.accent, x, 0, 1, view.height);
    pen.box(theme.accent, x - 2, 7, 5, AXIS_HEIGHT - 10);
  }
  const label = formatDuration(range[1] - range[0]);
  const width = pen.widthOf(label) + 12;
  const x = clamp((left + right - width) / 2, view.gutter, view.width - width);
  pen.box(theme.accent, x, 7, width, AXIS_HEIGHT - 10);
  pen.write(theme.card, label, x + 6, AXIS_MIDDLE, width);
}
