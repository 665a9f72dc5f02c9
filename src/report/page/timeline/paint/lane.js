// Draws one lane: its bars, and the labels and diamonds that there is room for.
import { formatCount, formatDuration } from "../../common/format.js";
import { FIXED_COLOURS, LABEL_COLOUR, STATE_COLOURS } from "../../common/theme.js";
import { INCOMPLETE, INSTANT } from "../../data.js";
import { LANE_HEIGHT } from "../rows.js";
import { AXIS_HEIGHT } from "../view.js";

/**
 * @typedef {import("./pen.js").Pen} Pen
 * @typedef {import("../scene.js").Scene} Scene
 * @typedef {import("../items.js").Lane} Lane
 */

export const BAR_HEIGHT = LANE_HEIGHT - 1;
/** How much thinner than a span's the bars are, on each side. */
const BAR_INSETS = { spans: 0, pauses: 0, states: 2, runs: 6 };
const LEAST_LABELLED_WIDTH = 30;
const DIAMOND_RADIUS = 5;

/**
 * @param {Pen} pen
 * @param {Scene} scene
 * @param {number} item
 * @param {number} y
 */
function paintLabel(pen, { items, marks, theme, view }, item, y) {
  const left = Math.max(view.xOf(items.startNs[item]), view.gutter) + 4;
  const room = Math.min(view.xOf(items.endNs[item]), view.width) - left - 3;
  const count = items.data.count[item];
  let colour = marks && !marks[item] ? theme.quiet : LABEL_COLOUR;
  let label = items.name(item);
  if (items.isBlock(item)) {
    label = `${formatCount(count)} merged`;
    // A line along the bar tells a block from a span at a glance.
    pen.box(theme.card, left - 4, y + BAR_HEIGHT - 3, room + 7, 1);
    colour = items.busyShare[item] < 0.5 ? theme.text : colour;
  } else if (count === INCOMPLETE) {
    label += " (never ended)";
  } else if (pen.widthOf(label) + 60 < room) {
    label += `  ${formatDuration(items.data.duration_ns[item])}`;
  }
  pen.write(colour, label, left, y + LANE_HEIGHT / 2, room);
}

/**
 * @param {Pen} pen
 * @param {Scene} scene
 * @param {number} item
 * @param {number} y
 */
function paintDiamond({ context }, { items, view }, item, y) {
  const x = Math.floor(view.xOf(items.startNs[item])) + 0.5;
  context.beginPath();
  context.moveTo(x, y - DIAMOND_RADIUS);
  context.lineTo(x + DIAMOND_RADIUS - 1, y);
  context.lineTo(x, y + DIAMOND_RADIUS);
  context.lineTo(x - DIAMOND_RADIUS + 1, y);
  context.fillStyle = FIXED_COLOURS[items.colour[item]];
  context.fill();
}

/**
 * @param {Pen} pen
 * @param {Scene} scene
 * @param {Lane} lane
 * @param {number} y
 */
function paintLabels(pen, scene, lane, y) {
  const { items, marks, view } = scene;
  const { pixelNs, toNs } = view;
  const { startNs, endNs } = items;
  let item = items.firstFrom(lane, view.fromNs);
  while (item < lane.end && startNs[item] <= toNs) {
    if (endNs[item] - startNs[item] >= LEAST_LABELLED_WIDTH * pixelNs) {
      paintLabel(pen, scene, item, y);
    } else if (items.data.count[item] === INSTANT && (!marks || marks[item])) {
      const beforeNs = item > lane.first ? startNs[item] - endNs[item - 1] : Infinity;
      const afterNs = item + 1 < lane.end ? startNs[item + 1] - endNs[item] : Infinity;
      // In a crowd it stays a thin line, as a short span does.
      if (Math.min(beforeNs, afterNs) >= DIAMOND_RADIUS * pixelNs) {
        paintDiamond(pen, scene, item, y + BAR_HEIGHT / 2);
      }
    }
    // Whatever ends this soon after is too narrow for a label, and too crowded for a diamond.
    item = Math.max(item + 1, items.firstFrom(lane, endNs[item] + DIAMOND_RADIUS * pixelNs));
  }
}

/**
 * Between its states, a thread was running.
 * @param {Pen} pen
 * @param {Scene} scene
 * @param {Lane} lane
 * @param {number} y
 */
function paintRunning(pen, { items, view }, { group }, y) {
  const left = view.nearXOf(Math.min(...group.lanes.map(({ first }) => items.startNs[first])));
  const right = view.nearXOf(Math.max(...group.lanes.map(({ end }) => items.endNs[end - 1])));
  pen.box(STATE_COLOURS.running, left, y + (BAR_HEIGHT - 3) / 2, right - left, 3);
}

/**
 * @param {Pen} pen
 * @param {Scene} scene
 * @param {import("./strip.js").Strip} strip
 * @param {Lane} lane
 * @param {number} y
 */
export function paintLane(pen, scene, strip, lane, y) {
  const { view } = scene;
  if (y + LANE_HEIGHT < AXIS_HEIGHT || y > view.height) {
    return;
  }
  if (lane.content === "states" && !scene.marks) {
    paintRunning(pen, scene, lane, y);
  }
  const inset = BAR_INSETS[lane.content];
  const height = BAR_HEIGHT - 2 * inset;
  pen.context.drawImage(strip.ofItems(lane), view.gutter, y + inset, view.plotWidth, height);
  if (lane.content !== "runs") {
    paintLabels(pen, scene, lane, y);
  }
}
