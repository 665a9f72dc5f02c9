// Draws the scene on the canvas. Only the rows in view are touched.
import { multiplesBetween, roundStep } from "../../common/format.js";
import { LANE_HEIGHT } from "../rows.js";
import { AXIS_HEIGHT } from "../view.js";
import { LEAST_TICK_DISTANCE, paintAxis, paintRange } from "./axis.js";
import { paintCounter } from "./counter.js";
import { paintLane } from "./lane.js";
import { Pen } from "./pen.js";
import { paintSelection } from "./selection.js";
import { Strip } from "./strip.js";
import { paintTitle } from "./titles.js";

/** @typedef {import("../rows.js").Row} Row */

const PAUSE_WASH_OPACITY = 0.2;

export class Painter {
  /**
   * @param {HTMLCanvasElement} canvas
   * @param {import("../scene.js").Scene} scene
   */
  constructor(canvas, scene) {
    this.canvas = canvas;
    this.scene = scene;
    this.pen = new Pen(canvas);
    this.strip = new Strip(scene, 1);
    this.font = `12px ${getComputedStyle(document.body).fontFamily}`;
  }

  /** To be called when the size or the theme has changed. */
  reset() {
    const { canvas } = this;
    const { context } = this.pen;
    const { view } = this.scene;
    canvas.width = Math.round(view.width * devicePixelRatio);
    canvas.height = Math.round(view.height * devicePixelRatio);
    canvas.style.height = `${view.height}px`;
    context.scale(devicePixelRatio, devicePixelRatio);
    context.imageSmoothingEnabled = false;
    context.textBaseline = "middle";
    context.font = this.font;
    this.strip = new Strip(this.scene, Math.max(Math.round(view.plotWidth * devicePixelRatio), 1));
  }

  paint() {
    const { pen, scene } = this;
    const { theme, rows, view } = scene;
    const stepNs = roundStep(Math.max(view.pixelNs * LEAST_TICK_DISTANCE, 1));
    const ticks = multiplesBetween(view.fromNs, view.toNs, stepNs);
    this.paintRows(rows.scrolledIntoView(), ticks, view.height);
    if (rows.stuckCount) {
      this.paintRows(rows.stuck(), ticks, AXIS_HEIGHT + rows.stuckHeight);
      pen.box(theme.quiet, 0, AXIS_HEIGHT + rows.stuckHeight - 1, view.width, 2);
    }
    if (!rows.shown.length) {
      pen.write(theme.quiet, "No track matches.", view.gutter + 9, AXIS_HEIGHT + 18, view.width);
    }
    paintSelection(pen, scene);
    paintAxis(pen, scene, ticks, stepNs);
    paintRange(pen, scene);
  }

  /**
   * Paints over all of the canvas that is above `bottom`.
   * @param {Row[]} some
   * @param {number[]} ticks
   * @param {number} bottom
   */
  paintRows(some, ticks, bottom) {
    const { pen, scene, strip } = this;
    const { theme, rows, view } = scene;
    pen.box(theme.card, view.gutter, 0, view.plotWidth, bottom);
    for (const tick of ticks) {
      pen.box(theme.band, Math.round(view.xOf(tick)), 0, 1, bottom);
    }
    for (const row of some) {
      const y = rows.lanesY(row);
      row.lanes.forEach((lane, index) =>
        paintLane(pen, scene, strip, lane, y + index * LANE_HEIGHT),
      );
      if (row.counter) {
        paintCounter(pen, scene, row.counter, y, view.yOf(row) + row.height - y);
      }
    }
    this.paintPauseWashes(some);
    pen.box(theme.card, 0, 0, view.gutter, bottom);
    pen.box(theme.line, view.gutter - 1, 0, 1, bottom);
    some.forEach((row) => paintTitle(pen, scene, row));
  }

  /** @param {Row[]} some */
  paintPauseWashes(some) {
    const { view } = this.scene;
    for (const lane of new Set(some.flatMap(({ pauses }) => pauses))) {
      const wash = this.strip.ofPauses(lane, PAUSE_WASH_OPACITY);
      for (const row of some.filter(({ pauses }) => pauses.includes(lane))) {
        this.pen.context.drawImage(wash, view.gutter, view.yOf(row), view.plotWidth, row.height);
      }
    }
  }
}
