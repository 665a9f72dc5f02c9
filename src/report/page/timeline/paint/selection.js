// Draws the outline of the selected item, and arrows for its links.
import { AXIS_HEIGHT } from "../view.js";
import { BAR_HEIGHT } from "./lane.js";

/** @typedef {import("../scene.js").Scene} Scene */

const MAX_ARROWS = 200;
const ARROW_BEND = 30;

/**
 * Null if the item is not shown. One that has scrolled under the pinned rows is put at their edge.
 * @param {Scene} scene
 * @param {number} item
 */
function placeOfItem({ items, rows }, item) {
  const lane = items.laneOf(item);
  const y = rows.yOf(lane);
  const edge = AXIS_HEIGHT + rows.stuckHeight;
  if (y === null) {
    return null;
  }
  const isCovered = !rows.ofGroup.get(lane.group)?.isStuck && y + BAR_HEIGHT / 2 < edge;
  return { y, isCovered, middle: isCovered ? edge : y + BAR_HEIGHT / 2 };
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {number[]} from
 * @param {number[]} to
 */
function paintArrow(context, [fromX, fromY], [toX, toY]) {
  context.beginPath();
  context.moveTo(fromX, fromY);
  context.bezierCurveTo(fromX + ARROW_BEND, fromY, toX - ARROW_BEND, toY, toX, toY);
  context.moveTo(toX - 6, toY - 4);
  context.lineTo(toX, toY);
  context.lineTo(toX - 6, toY + 4);
  context.stroke();
}

/**
 * @param {import("./pen.js").Pen} pen
 * @param {Scene} scene
 */
export function paintSelection({ context }, scene) {
  const { selected, links, theme, items, view } = scene;
  if (selected === null) {
    return;
  }
  context.save();
  context.beginPath();
  context.rect(view.gutter, 0, view.plotWidth, view.height);
  context.clip();
  context.strokeStyle = theme.text;
  const own = placeOfItem(scene, selected);
  if (own && !own.isCovered) {
    const left = view.nearXOf(items.startNs[selected]);
    const width = Math.max(view.nearXOf(items.endNs[selected]) - left, 1);
    context.lineWidth = 2;
    context.strokeRect(left, own.y, width, BAR_HEIGHT);
  }
  context.lineWidth = 1.25;
  for (const link of links.slice(0, MAX_ARROWS)) {
    const [from, to] = [placeOfItem(scene, link.from), placeOfItem(scene, link.to)];
    if (from && to) {
      const fromX = view.nearXOf(link.fromNs);
      paintArrow(context, [fromX, from.middle], [view.nearXOf(link.toNs), to.middle]);
    }
  }
  context.restore();
}
