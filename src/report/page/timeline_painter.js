// Draws the scene on the canvas. Only the rows in view are touched.
import { INCOMPLETE, INSTANT } from "./data.js";
import { formatCount, formatDuration, formatExactTime, formatSample } from "./format.js";
import { multiplesBetween, roundStep } from "./format.js";
import { LABEL_COLOUR, SPAN_COLOURS } from "./theme.js";
import { LANE_HEIGHT, ROW_PADDING, canFold, shownLanes } from "./timeline_rows.js";
import { Strip, contextOf } from "./timeline_strip.js";
import { AXIS_HEIGHT } from "./timeline_view.js";

/**
 * @typedef {import("./timeline_rows.js").Row} Row
 * @typedef {import("./timeline_items.js").Lane} Lane
 */

const BAR_HEIGHT = LANE_HEIGHT - 1;
const LEAST_TICK_DISTANCE = 90;
const LEAST_LABELLED_WIDTH = 30;
const DIAMOND_RADIUS = 5;
const PAUSE_WASH_OPACITY = 0.2;
const MAX_ARROWS = 200;

export class Painter {
  /**
   * @param {HTMLCanvasElement} canvas
   * @param {import("./timeline.js").Scene} scene
   */
  constructor(canvas, scene) {
    this.canvas = canvas;
    this.context = contextOf(canvas);
    this.scene = scene;
    this.view = scene.view;
    this.strip = new Strip(scene, 1);
    this.font = `12px ${getComputedStyle(document.body).fontFamily}`;
    /** @type {Map<string, number>} */
    this.textWidths = new Map();
  }

  /** To be called when the size or the theme has changed. */
  reset() {
    const { canvas, context, view } = this;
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
    const { view, context } = this;
    const { theme, rows } = this.scene;
    const shown = rows.between(view.topAt(AXIS_HEIGHT), view.topAt(view.height));
    const stepNs = roundStep(Math.max(view.pixelNs * LEAST_TICK_DISTANCE, 1));
    const ticks = multiplesBetween(view.fromNs, view.toNs, stepNs);
    this.box(theme.card, view.gutter, 0, view.plotWidth, view.height);
    for (const tick of ticks) {
      this.box(theme.band, Math.round(view.xOf(tick)), 0, 1, view.height);
    }
    for (const row of shown) {
      shownLanes(row).forEach((lane, index) => {
        this.paintLane(lane, view.yOf(row.top) + ROW_PADDING + index * LANE_HEIGHT);
      });
      for (const lane of row.pauses) {
        const wash = this.strip.ofPauses(lane, PAUSE_WASH_OPACITY);
        context.drawImage(wash, view.gutter, view.yOf(row.top), view.plotWidth, row.height);
      }
      if (row.counter) {
        this.paintCounter(row.counter, view.yOf(row.top), row.height);
      }
    }
    this.paintSelection();
    this.box(theme.card, 0, 0, view.gutter, view.height);
    this.box(theme.line, view.gutter - 1, 0, 1, view.height);
    shown.forEach((row) => this.paintTitle(row));
    this.paintAxis(ticks, stepNs);
    this.paintRange();
  }

  /**
   * @param {string} colour
   * @param {[x: number, y: number, width: number, height: number]} place
   */
  box(colour, ...place) {
    this.context.fillStyle = colour;
    this.context.fillRect(...place);
  }

  /** @param {string} text */
  widthOf(text) {
    let width = this.textWidths.get(text);
    if (width === undefined) {
      width = this.context.measureText(text).width;
      this.textWidths.set(text, width);
    }
    return width;
  }

  /**
   * Writes as much of the text as there is room for.
   * @param {string} colour
   * @param {string} text
   * @param {number} x
   * @param {number} y
   * @param {number} room
   */
  write(colour, text, x, y, room) {
    const width = this.widthOf(text);
    const length = Math.floor((text.length * room) / width) - 2;
    if (width <= room || length > 1) {
      this.context.fillStyle = colour;
      this.context.fillText(width <= room ? text : `${text.slice(0, length)}…`, x, y, room);
    }
  }

  /**
   * @param {Lane} lane
   * @param {number} y
   */
  paintLane(lane, y) {
    const { view } = this;
    const { items, marks } = this.scene;
    if (y + LANE_HEIGHT < AXIS_HEIGHT || y > view.height) {
      return;
    }
    const inset = lane.content === "runs" ? 6 : 0;
    const strip = this.strip.ofItems(lane);
    this.context.drawImage(strip, view.gutter, y + inset, view.plotWidth, BAR_HEIGHT - 2 * inset);
    if (lane.content === "runs") {
      return;
    }
    const { pixelNs, toNs } = view;
    const { startNs, endNs } = items;
    let item = items.firstFrom(lane, view.fromNs);
    while (item < lane.end && startNs[item] <= toNs) {
      if (endNs[item] - startNs[item] >= LEAST_LABELLED_WIDTH * pixelNs) {
        this.paintLabel(item, y);
      } else if (items.data.count[item] === INSTANT && (!marks || marks[item])) {
        const beforeNs = item > lane.first ? startNs[item] - endNs[item - 1] : Infinity;
        const afterNs = item + 1 < lane.end ? startNs[item + 1] - endNs[item] : Infinity;
        // In a crowd it stays a thin line, as a short span does.
        if (Math.min(beforeNs, afterNs) >= DIAMOND_RADIUS * pixelNs) {
          this.paintDiamond(item, y + BAR_HEIGHT / 2);
        }
      }
      // Whatever ends this soon after is too narrow for a label, and too crowded for a diamond.
      item = Math.max(item + 1, items.firstFrom(lane, endNs[item] + DIAMOND_RADIUS * pixelNs));
    }
  }

  /**
   * @param {number} item
   * @param {number} y
   */
  paintLabel(item, y) {
    const { view } = this;
    const { items, marks, theme } = this.scene;
    const left = Math.max(view.xOf(items.startNs[item]), view.gutter) + 4;
    const room = Math.min(view.xOf(items.endNs[item]), view.width) - left - 3;
    const count = items.data.count[item];
    let colour = marks && !marks[item] ? theme.quiet : LABEL_COLOUR;
    let label = items.name(item);
    if (items.isBlock(item)) {
      label = `${formatCount(count)} merged`;
      // A line along the bar tells a block from a span at a glance.
      this.box(theme.card, left - 4, y + BAR_HEIGHT - 3, room + 7, 1);
      colour = items.busyShare[item] < 0.5 ? theme.text : colour;
    } else if (count === INCOMPLETE) {
      label += " (never ended)";
    } else if (this.widthOf(label) + 60 < room) {
      label += `  ${formatDuration(items.data.duration_ns[item])}`;
    }
    this.write(colour, label, left, y + LANE_HEIGHT / 2, room);
  }

  /**
   * @param {number} item
   * @param {number} y
   */
  paintDiamond(item, y) {
    const { context } = this;
    const { items } = this.scene;
    const x = Math.floor(this.view.xOf(items.startNs[item])) + 0.5;
    context.beginPath();
    context.moveTo(x, y - DIAMOND_RADIUS);
    context.lineTo(x + DIAMOND_RADIUS - 1, y);
    context.lineTo(x, y + DIAMOND_RADIUS);
    context.lineTo(x - DIAMOND_RADIUS + 1, y);
    context.fillStyle = SPAN_COLOURS[items.colour[item]];
    context.fill();
  }

  /**
   * A value holds until the next one. Each column of pixels shows the highest in it.
   * @param {import("./data.js").Counter} counter
   * @param {number} y
   * @param {number} height
   */
  paintCounter(counter, y, height) {
    const { view, context } = this;
    const { points } = counter.samples;
    const [low, high] = rangeOf(points);
    const base = Math.min(low, 0);
    const scale = (height - 2 * ROW_PADDING - 1) / (high - base || 1);
    context.fillStyle = this.scene.theme.accent;
    context.globalAlpha = 0.55;
    let next = 0;
    for (let x = view.gutter; x < view.width; x++) {
      while (next < points.length && points[next] < view.timeAt(x)) {
        next += 2;
      }
      let value = next ? points[next - 1] : -Infinity;
      for (; next < points.length && points[next] <= view.timeAt(x + 1); next += 2) {
        value = Math.max(value, points[next + 1]);
      }
      if (value > -Infinity) {
        const barHeight = 1 + Math.round((value - base) * scale);
        context.fillRect(x, y + height - ROW_PADDING - barHeight, 1, barHeight);
      }
    }
    context.globalAlpha = 1;
  }

  /** @param {Row} row */
  paintTitle(row) {
    const { view } = this;
    const { theme, items } = this.scene;
    const y = view.yOf(row.top);
    const indent = row.heading ? 24 : 22;
    const room = view.gutter - indent - 6;
    // The title of a tall row stays in view for as long as the row does.
    const middle = Math.min(Math.max(y, AXIS_HEIGHT), y + row.height - 24) + 12;
    if (row.heading) {
      this.write(theme.text, row.title, indent, middle, room);
    } else {
      this.box(theme.band, 0, y, view.width, row.height);
      this.write(theme.text, row.title, indent, y + 12, view.width - indent);
    }
    this.box(theme.line, 0, y + row.height - 1, view.width, 1);
    if (canFold(row)) {
      this.write(theme.quiet, row.isOpen ? "▾" : "▸", 9, row.heading ? middle : y + 12, 12);
    }
    let remark = "";
    if (row.counter) {
      const unit = items.strings[row.counter.unit];
      const range = rangeOf(row.counter.samples.points).filter(Number.isFinite);
      remark = range.map((value) => formatSample(value, unit)).join(" to ");
    } else if (row.group && canFold(row) && !row.isOpen) {
      remark = `${row.group.lanes.length - row.foldedLanes} more below; click to show`;
    }
    if (middle + 24 <= y + row.height) {
      this.write(theme.quiet, remark, indent, middle + 16, room);
    }
  }

  /**
   * Once labels would grow long, they count from a round time that is shown beside them.
   * @param {number[]} ticks
   * @param {number} stepNs
   */
  paintAxis(ticks, stepNs) {
    const { view } = this;
    const { theme } = this.scene;
    const roundNs = 10 ** Math.ceil(Math.log10(view.spanNs));
    const originNs = view.toNs / stepNs > 1e4 ? Math.floor(view.fromNs / roundNs) * roundNs : 0;
    const middle = AXIS_HEIGHT / 2 + 2;
    this.box(theme.card, 0, 0, view.width, AXIS_HEIGHT);
    this.box(theme.line, 0, AXIS_HEIGHT - 1, view.width, 1);
    const title = originNs ? `time after ${formatExactTime(originNs)}` : "time in the trace";
    this.write(theme.quiet, title, 9, middle, view.gutter - 12);
    for (const tick of ticks) {
      const x = Math.round(view.xOf(tick));
      const label = (originNs ? "+" : "") + formatExactTime(tick - originNs, view.toNs - originNs);
      this.box(theme.line, x, 8, 1, AXIS_HEIGHT - 8);
      if (x + 4 + this.widthOf(label) < view.width) {
        this.write(theme.quiet, label, x + 4, middle, LEAST_TICK_DISTANCE);
      }
    }
    // Where the view lies in the whole trace.
    const scale = view.plotWidth / (view.lastNs - view.firstNs);
    const width = Math.max(view.spanNs * scale, 6);
    const left = Math.min(view.gutter + (view.fromNs - view.firstNs) * scale, view.width - width);
    if (width < view.plotWidth - 1) {
      this.box(theme.band, view.gutter, 0, view.plotWidth, 4);
      this.box(theme.accent, left, 0, width, 4);
    }
  }

  /** @param {number} item */
  placeOf(item) {
    const { view } = this;
    const { items, rows } = this.scene;
    const top = rows.topOf(items.laneOf(item));
    const left = view.nearXOf(items.startNs[item]);
    return top === null ? null : { left, right: view.nearXOf(items.endNs[item]), y: view.yOf(top) };
  }

  paintSelection() {
    const { context } = this;
    const { selected, links, theme } = this.scene;
    const own = selected === null ? null : this.placeOf(selected);
    if (!own) {
      return;
    }
    context.strokeStyle = theme.text;
    context.lineWidth = 2;
    context.strokeRect(own.left, own.y, Math.max(own.right - own.left, 1), BAR_HEIGHT);
    context.lineWidth = 1.25;
    for (const link of links.slice(0, MAX_ARROWS)) {
      const other = this.placeOf(link.other);
      if (other) {
        const [from, to] = link.isOutgoing ? [own, other] : [other, own];
        const x = Math.max(from.left, Math.min(from.right, to.left));
        this.paintArrow(x, from.y + BAR_HEIGHT / 2, to.left, to.y + BAR_HEIGHT / 2);
      }
    }
  }

  /**
   * @param {number} fromX
   * @param {number} fromY
   * @param {number} toX
   * @param {number} toY
   */
  paintArrow(fromX, fromY, toX, toY) {
    const { context } = this;
    const bend = 30;
    context.beginPath();
    context.moveTo(fromX, fromY);
    context.bezierCurveTo(fromX + bend, fromY, toX - bend, toY, toX, toY);
    context.moveTo(toX - 6, toY - 4);
    context.lineTo(toX, toY);
    context.lineTo(toX - 6, toY + 4);
    context.stroke();
  }

  /** The range that is being dragged out along the axis. */
  paintRange() {
    const { view, context } = this;
    const { range, theme } = this.scene;
    if (range) {
      const [left, right] = range.map((ns) => view.xOf(ns));
      context.globalAlpha = 0.2;
      this.box(theme.accent, left, 0, right - left, view.height);
      context.globalAlpha = 1;
    }
  }
}

/** @param {number[]} points time, value, time, value... */
function rangeOf(points) {
  let low = Infinity;
  let high = -Infinity;
  for (let i = 1; i < points.length; i += 2) {
    low = Math.min(low, points[i]);
    high = Math.max(high, points[i]);
  }
  return [low, high];
}
