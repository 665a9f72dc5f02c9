// The keyboard on the timeline. Letters work anywhere on the page, and arrows while it has the focus.
import { hideTooltip } from "../../common/dom.js";
import { clamp } from "../../common/numbers.js";

/** @typedef {import("../timeline.js").Timeline} Timeline */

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

/** @type {Record<string, {items: number, lanes: number}>} */
const ARROW_KEYS = {
  ArrowLeft: { items: -1, lanes: 0 },
  ArrowRight: { items: 1, lanes: 0 },
  ArrowUp: { items: 0, lanes: -1 },
  ArrowDown: { items: 0, lanes: 1 },
};

/** @param {KeyboardEvent} event */
function isForTimeline({ target, ctrlKey, metaKey, altKey }) {
  const isTyping = target instanceof Element && target.matches("input, select");
  return !isTyping && !ctrlKey && !metaKey && !altKey;
}

/** @param {Timeline} timeline */
function listenToMovingKeys(timeline) {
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
    timeline.moved();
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
    if (isForTimeline(event) && !event.repeat && event.code in MOVING_KEYS) {
      move(event.code, KEY_TAP_SECONDS);
      held.add(event.code);
      movedMs = performance.now();
      frame ||= requestAnimationFrame(keepMoving);
    }
  });
}

/**
 * Of a lane's items, the longest that overlaps a stretch of time, or else the nearest to it.
 * @param {import("../items.js").Items} items
 * @param {import("../items.js").Lane} lane
 * @param {number} fromNs
 * @param {number} toNs
 */
function closestInLane(items, lane, fromNs, toNs) {
  const next = Math.min(items.firstFrom(lane, fromNs), lane.end - 1);
  const candidates = [
    next,
    Math.max(next - 1, lane.first),
    ...items.overlapping(lane, fromNs, toNs),
  ];
  const overlap = (/** @type {number} */ item) =>
    Math.min(items.endNs[item], toNs) - Math.max(items.startNs[item], fromNs);
  return candidates.reduce((best, item) => (overlap(item) > overlap(best) ? item : best));
}

/**
 * The item that an arrow key leads to. Up and down pass over lanes with nothing in view.
 * @param {import("../scene.js").Scene} scene
 * @param {{items: number, lanes: number}} step
 */
function neighbourOf({ items, rows, view, selected }, step) {
  const isInView = (/** @type {import("../items.js").Lane} */ lane) => {
    const first = items.firstFrom(lane, view.fromNs);
    return first < lane.end && items.startNs[first] <= view.toNs;
  };
  if (selected === null) {
    const lanes = [...rows.stuck(), ...rows.scrolledIntoView()].flatMap((row) => row.lanes);
    const lane = lanes.find(isInView) ?? lanes.at(0);
    return lane ? closestInLane(items, lane, view.fromNs, view.toNs) : null;
  }
  const own = items.laneOf(selected);
  if (step.items) {
    return clamp(selected + step.items, own.first, own.end - 1);
  }
  const lanes = rows.shown
    .flatMap(({ group }) => group?.lanes ?? [])
    .filter((lane) => lane === own || isInView(lane));
  const lane = lanes[lanes.indexOf(own) + step.lanes];
  const fromNs = Math.max(items.startNs[selected], view.fromNs);
  const toNs = Math.min(items.endNs[selected], view.toNs);
  return lane ? closestInLane(items, lane, fromNs, toNs) : selected;
}

/**
 * @param {Timeline} timeline
 * @param {{items: number, lanes: number}} step
 */
function stepSelection(timeline, step) {
  const { items, view } = timeline.scene;
  const item = neighbourOf(timeline.scene, step);
  if (item === null) {
    return;
  }
  if (items.endNs[item] <= view.fromNs || items.startNs[item] >= view.toNs) {
    const fromNs = items.startNs[item] - view.spanNs / 2;
    view.show(fromNs, fromNs + view.spanNs);
  }
  timeline.select(item, "arrows");
  timeline.scrollTo(item);
}

/** @param {Timeline} timeline */
function fitChosen(timeline) {
  const { selected, range } = timeline.scene;
  if (selected !== null) {
    timeline.fit(selected);
  } else if (range) {
    timeline.fitTimes(range[0], range[1]);
  }
}

/** @type {Record<string, (timeline: Timeline) => void>} */
const COMMAND_KEYS = {
  f: fitChosen,
  m(timeline) {
    const { items, view, selected } = timeline.scene;
    const inView = [Math.floor(view.fromNs), Math.ceil(view.toNs)];
    timeline.setRange(
      selected === null ? inView : [items.startNs[selected], items.endNs[selected]],
    );
  },
  p(timeline) {
    const { items, rows, selected, hovered } = timeline.scene;
    const row = selected === null ? hovered : rows.ofGroup.get(items.laneOf(selected).group);
    if (row?.heading) {
      timeline.togglePin(row);
    }
  },
  "/": (timeline) => timeline.search.box.focus(),
  Escape(timeline) {
    const { selected, range, marks } = timeline.scene;
    if (selected !== null) {
      timeline.select(null);
    } else if (range) {
      timeline.setRange(null);
    } else if (marks) {
      timeline.search.set("");
    }
  },
};

/** @param {Timeline} timeline */
export function listenToKeys(timeline) {
  listenToMovingKeys(timeline);
  addEventListener("keydown", (event) => {
    if (!isForTimeline(event)) {
      return;
    }
    const hasFocus = event.target === timeline.canvas;
    const command = COMMAND_KEYS[event.key.length === 1 ? event.key.toLowerCase() : event.key];
    if (hasFocus && event.key in ARROW_KEYS) {
      stepSelection(timeline, ARROW_KEYS[event.key]);
    } else if (hasFocus && event.key === "Enter") {
      fitChosen(timeline);
    } else if (command) {
      command(timeline);
    } else {
      return;
    }
    event.preventDefault();
  });
}
