// Draws the rows' titles: beside the tracks, or above them where there is no gutter.
import { formatSample } from "../../common/format.js";
import { LANE_HEIGHT, canFold } from "../rows.js";
import { AXIS_HEIGHT } from "../view.js";
import { counterRange } from "./counter.js";

/**
 * @typedef {import("./pen.js").Pen} Pen
 * @typedef {import("../scene.js").Scene} Scene
 * @typedef {import("../rows.js").Row} Row
 */

export const PIN_WIDTH = 22;
const TITLE_INDENT = 22;
/** A title that is cut keeps its end too, which tells a pool's threads apart. */
const TITLE_END_SHARE = 0.4;

/**
 * The middle of the pins.
 * @param {import("../view.js").View} view
 */
export function pinX(view) {
  return (view.gutter || view.width) - PIN_WIDTH / 2 - 2;
}

/**
 * @param {Pen} pen
 * @param {string} colour
 * @param {number} x
 * @param {number} y
 */
function paintPin(pen, colour, x, y) {
  pen.box(colour, x - 3, y - 6, 7, 1);
  pen.box(colour, x - 2, y - 5, 5, 5);
  pen.box(colour, x - 4, y, 9, 2);
  pen.box(colour, x, y + 2, 1, 5);
}

/**
 * @param {Scene} scene
 * @param {Row} row
 */
function remarkOf({ items, rows }, row) {
  const foldedCount = (row.group?.lanes.length ?? 0) - row.lanes.length;
  if (row.counter) {
    const unit = items.strings[row.counter.unit];
    const range = counterRange(row.counter).filter(Number.isFinite);
    return range.map((value) => formatSample(value, unit)).join(" to ");
  }
  if (foldedCount) {
    return `${foldedCount} more below; click to show`;
  }
  return rows.pinned.includes(row) ? (row.heading?.title ?? "") : "";
}

/**
 * @param {Pen} pen
 * @param {Scene} scene
 * @param {Row} row
 * @param {number} middle of the title's line
 */
function paintTrackTitle(pen, scene, row, middle) {
  const { theme, view, rows } = scene;
  const room = pinX(view) - PIN_WIDTH / 2 - TITLE_INDENT;
  const remark = remarkOf(scene, row);
  const hasStates = row.lanes.at(-1)?.content === "states";
  const statesY = rows.lanesY(row) + (row.lanes.length - 0.5) * LANE_HEIGHT;
  const bottom = hasStates ? statesY - 6 : view.yOf(row) + row.height;
  pen.write(theme.text, row.title, TITLE_INDENT, middle, room, TITLE_END_SHARE);
  if (!view.gutter) {
    const used = pen.widthOf(row.title) + 10;
    pen.write(theme.quiet, remark, TITLE_INDENT + used, middle, room - used);
  } else if (middle + 24 <= bottom) {
    pen.write(theme.quiet, remark, TITLE_INDENT, middle + 16, room + PIN_WIDTH);
  }
  if (view.gutter && hasStates && statesY >= middle + 14) {
    pen.write(theme.quiet, "state", view.gutter - 8 - pen.widthOf("state"), statesY, room);
  }
  if (rows.pinned.includes(row)) {
    paintPin(pen, theme.accent, pinX(view), middle);
  } else {
    paintPin(pen, row === scene.hovered ? theme.quiet : theme.line, pinX(view), middle);
  }
}

/**
 * @param {Pen} pen
 * @param {Scene} scene
 * @param {Row} row
 */
export function paintTitle(pen, scene, row) {
  const { theme, view, rows } = scene;
  const y = view.yOf(row);
  let middle = y + 12;
  if (row.heading && view.gutter && !row.isStuck) {
    // The title of a tall row stays in view for as long as the row does.
    middle = Math.min(Math.max(y, AXIS_HEIGHT + rows.stuckHeight), y + row.height - 24) + 12;
  }
  if (row.heading) {
    paintTrackTitle(pen, scene, row, middle);
  } else {
    const room = view.width - TITLE_INDENT - 4;
    pen.box(theme.band, 0, y, view.width, row.height);
    pen.write(theme.text, row.title, TITLE_INDENT, middle, room, TITLE_END_SHARE);
  }
  pen.box(theme.line, 0, y + row.height - 1, view.width, 1);
  if (canFold(row)) {
    pen.write(theme.quiet, row.isOpen ? "▾" : "▸", 9, middle, 12);
  }
}
