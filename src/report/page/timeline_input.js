// The mouse and the keyboard on the timeline. The wheel alone scrolls, as on the rest of the page.
import { byId, hideTooltip, showTooltip } from "./dom.js";
import { describeItem, describeSample } from "./timeline_details.js";
import { LANE_HEIGHT, ROW_PADDING, canFold, shownLanes } from "./timeline_rows.js";
import { AXIS_HEIGHT } from "./timeline_view.js";

/** @typedef {import("./timeline.js").Timeline} Timeline */

const AIM_PIXELS = 3;
const DRAG_PIXELS = 4;
const WHEEL_PIXELS_PER_DOUBLING = 160;
const WHEEL_LINE_PIXELS = 32;
/** A tap on a key moves as far as holding it for this long. */
const KEY_TAP_SECONDS = 0.08;

/**
 * By place on the keyboard, whatever its layout. Speeds are doublings or views a second.
 * @type {Record<string, {zoom: number, pan: number}>}
 */
const MOVING_KEYS = {
  KeyW: { zoom: 4, pan: 0 },
  KeyS: { zoom: -4, pan: 0 },
  KeyA: { zoom: 0, pan: -1 },
  KeyD: { zoom: 0, pan: 1 },
};

/**
 * @param {import("./timeline.js").Scene} scene
 * @param {MouseEvent} event
 */
function underPointer({ view, rows, items }, { offsetX, offsetY }) {
  const top = view.topAt(offsetY);
  const row = offsetY < AXIS_HEIGHT ? undefined : rows.between(top, top).at(0);
  const isOnTitle = offsetX < view.gutter || !row?.heading;
  const lane = row && shownLanes(row)[Math.floor((top - row.top - ROW_PADDING) / LANE_HEIGHT)];
  const ns = view.timeAt(offsetX);
  const item = lane && !isOnTitle ? items.near(lane, ns, AIM_PIXELS * view.pixelNs) : null;
  return { row, isOnTitle, item, ns };
}

/**
 * @param {Timeline} timeline
 * @param {MouseEvent} event
 */
function hover({ scene, canvas }, event) {
  const { row, isOnTitle, item, ns } = underPointer(scene, event);
  let lines = null;
  if (item !== null) {
    lines = describeItem(scene.items, item);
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
  const isClickable = item !== null || (row && isOnTitle && canFold(row));
  canvas.style.cursor = isClickable ? "pointer" : event.offsetY < AXIS_HEIGHT ? "col-resize" : "";
}

/**
 * @param {Timeline} timeline
 * @param {MouseEvent} event
 */
function click(timeline, event) {
  const { row, isOnTitle, item } = underPointer(timeline.scene, event);
  if (!isOnTitle) {
    timeline.select(item);
  } else if (row && canFold(row)) {
    timeline.toggle(row);
  }
}

/** @param {Timeline} timeline */
function listenToPointer(timeline) {
  const { canvas, scene, scroller } = timeline;
  const { view } = scene;
  /** @type {?{x: number, y: number, ns: number, marksRange: boolean, hasMoved: boolean}} */
  let drag = null;
  canvas.addEventListener("pointerdown", (event) => {
    if (event.button === 0) {
      const marksRange = event.offsetY < AXIS_HEIGHT || event.shiftKey;
      const ns = view.timeAt(event.offsetX);
      drag = { x: event.clientX, y: event.clientY, ns, marksRange, hasMoved: false };
      canvas.setPointerCapture(event.pointerId);
    }
  });
  canvas.addEventListener("pointermove", (event) => {
    if (!drag) {
      hover(timeline, event);
      return;
    }
    drag.hasMoved ||= Math.hypot(event.clientX - drag.x, event.clientY - drag.y) > DRAG_PIXELS;
    if (!drag.hasMoved) {
      return;
    }
    if (drag.marksRange) {
      scene.range = [drag.ns, view.timeAt(event.offsetX)].sort((a, b) => a - b);
    } else {
      view.pan(drag.x - event.clientX);
      scroller.scrollTop += drag.y - event.clientY;
    }
    drag.x = event.clientX;
    drag.y = event.clientY;
    hideTooltip();
    timeline.redraw();
  });
  canvas.addEventListener("pointerup", (event) => {
    if (scene.range) {
      view.show(scene.range[0], scene.range[1]);
    } else if (drag && !drag.hasMoved) {
      click(timeline, event);
    }
  });
  canvas.addEventListener("lostpointercapture", () => {
    drag = null;
    scene.range = null;
    timeline.redraw();
  });
  canvas.addEventListener("pointerleave", hideTooltip);
  canvas.addEventListener("dblclick", (event) => {
    const { item } = underPointer(scene, event);
    if (item !== null) {
      timeline.fit(item);
    }
  });
}

/** @param {Timeline} timeline */
function listenToWheel(timeline) {
  const { view } = timeline.scene;
  const onWheel = (/** @type {WheelEvent} */ event) => {
    const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : WHEEL_LINE_PIXELS;
    if (event.ctrlKey || event.metaKey) {
      view.zoom(2 ** ((-unit * event.deltaY) / WHEEL_PIXELS_PER_DOUBLING), event.offsetX);
    } else if (event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY)) {
      view.pan(unit * (event.deltaX || event.deltaY));
    } else {
      return;
    }
    event.preventDefault();
    hideTooltip();
    timeline.redraw();
  };
  timeline.canvas.addEventListener("wheel", onWheel, { passive: false });
}

/** @param {Timeline} timeline */
function listenToKeys(timeline) {
  const { canvas, scene } = timeline;
  /** @type {Set<string>} */
  const held = new Set();
  /** @type {number | undefined} */
  let pointerX;
  let frame = 0;
  let movedMs = 0;

  /** @type {(code: string, seconds: number) => void} */
  const move = (code, seconds) => {
    scene.view.zoom(2 ** (MOVING_KEYS[code].zoom * seconds), pointerX);
    scene.view.pan(MOVING_KEYS[code].pan * seconds * scene.view.plotWidth);
    hideTooltip();
    timeline.redraw();
  };
  const keepMoving = () => {
    const nowMs = performance.now();
    held.forEach((code) => move(code, Math.min((nowMs - movedMs) / 1000, KEY_TAP_SECONDS)));
    movedMs = nowMs;
    frame = held.size ? requestAnimationFrame(keepMoving) : 0;
  };

  canvas.addEventListener("pointermove", (event) => (pointerX = event.offsetX));
  canvas.addEventListener("pointerleave", () => (pointerX = undefined));
  addEventListener("keyup", (event) => held.delete(event.code));
  addEventListener("blur", () => held.clear());
  addEventListener("keydown", (event) => {
    const isTyping = event.target instanceof Element && event.target.matches("input, select");
    if (isTyping || event.ctrlKey || event.metaKey || event.altKey || event.repeat) {
      return;
    }
    if (event.code in MOVING_KEYS) {
      move(event.code, KEY_TAP_SECONDS);
      held.add(event.code);
      movedMs = performance.now();
      frame ||= requestAnimationFrame(keepMoving);
    } else if (event.key === "f" && scene.selected !== null) {
      timeline.fit(scene.selected);
    } else if (event.key === "Escape") {
      timeline.select(null);
    } else if (event.key === "/") {
      event.preventDefault();
      timeline.searchBox.focus();
    }
  });
}

/** @param {Timeline} timeline */
function listenToControls(timeline) {
  const { view } = timeline.scene;
  const moves = {
    "zoom-in": () => view.zoom(2),
    "zoom-out": () => view.zoom(1 / 2),
    "zoom-all": () => view.show(view.firstNs, view.lastNs),
  };
  for (const [id, move] of Object.entries(moves)) {
    byId(id).addEventListener("click", () => {
      move();
      timeline.redraw();
    });
  }
  timeline.searchBox.addEventListener("input", () => timeline.search());
  timeline.searchBox.addEventListener("keydown", (event) => {
    if (event.key === "Enter") {
      timeline.stepThroughMatches(event.shiftKey ? -1 : 1);
    }
  });
}

/** @param {Timeline} timeline */
export function listenToTimeline(timeline) {
  listenToPointer(timeline);
  listenToWheel(timeline);
  listenToKeys(timeline);
  listenToControls(timeline);
}
