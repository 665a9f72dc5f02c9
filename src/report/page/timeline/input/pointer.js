// The mouse and fingers on the timeline. The wheel alone scrolls, as on the rest of the page.
import { hideTooltip, showTooltip } from "../../common/dom.js";
import { clamp } from "../../common/numbers.js";
import { PIN_WIDTH, pinX } from "../paint/titles.js";
import { describeItem, describeSample } from "../panel/words.js";
import { LANE_HEIGHT, canFold } from "../rows.js";
import { AXIS_HEIGHT } from "../view.js";

/**
 * @typedef {import("../timeline.js").Timeline} Timeline
 * @typedef {import("../scene.js").Scene} Scene
 */

const AIM_PIXELS = 3;
const DRAG_PIXELS = 4;
const EDGE_PIXELS = 6;
/** A pinch on a touchpad comes as a wheel with Ctrl, and this is the rate at which it is exact. */
const WHEEL_PIXELS_PER_E_FOLD = 100;
/** A mouse's wheel moves further in a notch than should be taken at that rate. */
const MAX_WHEEL_ZOOM = 2;
const WHEEL_LINE_PIXELS = 32;
/** The page holds still for this long after a click, which may be the first of two. */
const DOUBLE_CLICK_MS = 400;

/**
 * @param {Scene} scene
 * @param {MouseEvent} event
 */
function underPointer({ view, rows, items }, { offsetX, offsetY }) {
  const row = rows.at(offsetY);
  const intoRow = row ? offsetY - view.yOf(row) : 0;
  const isOnTitle = offsetX < view.gutter || !row?.heading || intoRow < rows.titleHeight;
  const isOnPin =
    Boolean(row?.heading) && isOnTitle && Math.abs(offsetX - pinX(view)) < PIN_WIDTH / 2;
  const lane = row?.lanes[Math.floor((offsetY - rows.lanesY(row)) / LANE_HEIGHT)];
  const ns = view.timeAt(offsetX);
  const item = lane && !isOnTitle ? items.near(lane, ns, AIM_PIXELS * view.pixelNs) : null;
  return { row, isOnTitle, isOnPin, item, ns };
}

/**
 * @param {Timeline} timeline
 * @param {MouseEvent} event
 */
function hover(timeline, event) {
  const { scene, canvas } = timeline;
  const { row, isOnTitle, isOnPin, item, ns } = underPointer(scene, event);
  let lines = null;
  if (item !== null) {
    lines = describeItem(scene.items, item);
  } else if (row && isOnPin) {
    lines = [scene.rows.pinned.includes(row) ? "Unpin this track" : "Pin this track to the top"];
  } else if (row?.heading && isOnTitle) {
    lines = [row.title, row.heading.title];
  } else if (row?.counter) {
    lines = describeSample(row.counter, scene.items.strings, ns);
  }
  if (lines) {
    showTooltip(event, lines);
  } else {
    hideTooltip();
  }
  const isClickable = item !== null || isOnPin || (row && isOnTitle && canFold(row));
  canvas.style.cursor = isClickable ? "pointer" : event.offsetY < AXIS_HEIGHT ? "col-resize" : "";
  if (row !== scene.hovered) {
    scene.hovered = row;
    timeline.redraw();
  }
}

/**
 * Where a range that is dragged out from here has its fixed end: near one end of the range that is
 * there, at its other.
 * @param {Scene} scene
 * @param {number} x
 */
function rangeAnchor({ view, range }, x) {
  const end = range?.findIndex((ns) => Math.abs(view.xOf(ns) - x) < EDGE_PIXELS) ?? -1;
  return range && end >= 0 ? range[1 - end] : view.timeAt(Math.max(x, view.gutter));
}

/** One pointer pans, marks a range or clicks. Two pinch. */
class Gestures {
  /** @param {Timeline} timeline */
  constructor(timeline) {
    this.timeline = timeline;
    /** @type {Map<number, {x: number, y: number}>} the pointers that are down, on the canvas */
    this.pointers = new Map();
    /** @type {?number} set while a range is being marked */
    this.anchorNs = null;
    this.hasMoved = false;
    this.panelTimer = 0;
  }

  /** @param {PointerEvent} event */
  down(event) {
    if (event.button !== 0) {
      return;
    }
    const { offsetX, offsetY } = event;
    clearTimeout(this.panelTimer);
    this.pointers.set(event.pointerId, { x: offsetX, y: offsetY });
    this.hasMoved = this.pointers.size > 1;
    const marksRange = !this.hasMoved && (offsetY < AXIS_HEIGHT || event.shiftKey);
    this.anchorNs = marksRange ? rangeAnchor(this.timeline.scene, offsetX) : null;
    this.timeline.canvas.setPointerCapture(event.pointerId);
  }

  /** @param {PointerEvent} event */
  move(event) {
    const { timeline } = this;
    const { view } = timeline.scene;
    const before = this.pointers.get(event.pointerId);
    if (!before) {
      hover(timeline, event);
      return;
    }
    const now = { x: event.offsetX, y: event.offsetY };
    this.hasMoved ||= Math.hypot(now.x - before.x, now.y - before.y) > DRAG_PIXELS;
    if (!this.hasMoved) {
      return;
    }
    const other = [...this.pointers.values()].find((place) => place !== before);
    this.pointers.set(event.pointerId, now);
    hideTooltip();
    if (other) {
      const apart = (/** @type {typeof now} */ { x, y }) => Math.hypot(x - other.x, y - other.y);
      view.zoom(Math.max(apart(now), 1) / Math.max(apart(before), 1), (before.x + other.x) / 2);
      view.pan((before.x - now.x) / 2);
      timeline.moved();
    } else if (this.anchorNs === null) {
      view.pan(before.x - now.x);
      timeline.scroller.scrollTop += before.y - now.y;
      timeline.moved();
    } else {
      const ends = [this.anchorNs, view.timeAt(clamp(now.x, view.gutter, view.width))];
      timeline.scene.range = ends.map(Math.round).sort((a, b) => a - b);
      timeline.redraw();
    }
  }

  /** @param {PointerEvent} event */
  up(event) {
    if (!this.pointers.delete(event.pointerId)) {
      return;
    }
    if (this.hasMoved && this.anchorNs !== null) {
      this.timeline.setRange(this.timeline.scene.range);
      this.timeline.showPanel("range", AXIS_HEIGHT);
    } else if (!this.hasMoved && event.type === "pointerup") {
      this.click(event);
    }
  }

  /** @param {PointerEvent} event */
  click(event) {
    const { timeline } = this;
    const { row, isOnTitle, isOnPin, item } = underPointer(timeline.scene, event);
    const { offsetY } = event;
    if (!isOnTitle) {
      timeline.select(item);
    } else if (row && isOnPin) {
      timeline.togglePin(row);
    } else if (row && canFold(row)) {
      timeline.toggleFold(row);
    }
    if (item !== null) {
      this.panelTimer = setTimeout(() => timeline.showPanel("details", offsetY), DOUBLE_CLICK_MS);
    }
  }
}

/**
 * @param {Timeline} timeline
 * @param {WheelEvent} event
 */
function turnWheel(timeline, event) {
  const { view } = timeline.scene;
  const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : WHEEL_LINE_PIXELS;
  if (event.ctrlKey || event.metaKey) {
    const factor = Math.exp((-unit * event.deltaY) / WHEEL_PIXELS_PER_E_FOLD);
    view.zoom(clamp(factor, 1 / MAX_WHEEL_ZOOM, MAX_WHEEL_ZOOM), event.offsetX);
  } else if (event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY)) {
    view.pan(unit * (event.deltaX || event.deltaY));
  } else {
    return;
  }
  event.preventDefault();
  hideTooltip();
  timeline.moved();
}

/** @param {Timeline} timeline */
export function listenToPointer(timeline) {
  const { canvas, scene } = timeline;
  const gestures = new Gestures(timeline);
  canvas.addEventListener("pointerdown", (event) => gestures.down(event));
  canvas.addEventListener("pointermove", (event) => gestures.move(event));
  canvas.addEventListener("pointerup", (event) => gestures.up(event));
  canvas.addEventListener("pointercancel", (event) => gestures.up(event));
  canvas.addEventListener("pointerleave", () => {
    hideTooltip();
    scene.hovered = undefined;
    timeline.redraw();
  });
  canvas.addEventListener("dblclick", (event) => {
    const { item } = underPointer(scene, event);
    if (item !== null) {
      timeline.fit(item);
    }
  });
  canvas.addEventListener("wheel", (event) => turnWheel(timeline, event), { passive: false });
  // Or the browser would take two fingers that drift up or down for a scroll, and end the pinch.
  const keepPinch = (/** @type {TouchEvent} */ event) => {
    if (event.touches.length > 1 && event.cancelable) {
      event.preventDefault();
    }
  };
  canvas.addEventListener("touchmove", keepPinch, { passive: false });
}
