// The flame graph: the total time of each chain of callers, with the roots on top.
import { addSetting, parseNumbers, remember } from "../common/address.js";
import { button, byId, element, hideSection, hideTooltip, note, onEscape } from "../common/dom.js";
import { picker, refill, showTooltip } from "../common/dom.js";
import { formatDuration, formatShare } from "../common/format.js";
import { flameFrames } from "./flame_trees.js";

/**
 * @typedef {import("./flame_trees.js").Frame} Frame
 * @typedef {{frame: Frame, depth: number, left: number, width: number}} Box
 */

const FRAME_PITCH = 20;
const LEAST_FRAME_SHARE = 0.001;
const LEAST_LABELLED_SHARE = 0.02;
const FLAME_HELP = "Click a frame to zoom in, and one above it to zoom out.";

/**
 * From the top down.
 * @param {Frame} frame
 */
function callersOf(frame) {
  const callers = [];
  for (let caller = frame.parent; caller; caller = caller.parent) {
    callers.push(caller);
  }
  return callers.reverse();
}

/**
 * One frame at full width, below its callers. The boxes are in reading order.
 * @param {Frame} zoomed
 * @returns {Box[]}
 */
function placeFrames(zoomed) {
  const boxes = [...callersOf(zoomed), zoomed].map((frame, depth) => ({
    frame,
    depth,
    left: 0,
    width: 1,
  }));
  for (let index = boxes.length - 1; index < boxes.length; index++) {
    let { left } = boxes[index];
    for (const frame of boxes[index].frame.children) {
      const width = frame.widthNs / zoomed.widthNs;
      if (width >= LEAST_FRAME_SHARE) {
        boxes.push({ frame, depth: boxes[index].depth + 1, left, width });
      }
      left += width;
    }
  }
  return boxes;
}

class FlameGraph {
  /**
   * @param {Frame} top
   * @param {(frame: Frame) => void} onZoom
   */
  constructor(top, onZoom) {
    this.graph = element("div", "frames");
    this.zoomed = top;
    this.onZoom = onZoom;
    /** @type {Box[]} */
    this.boxes = [];
    /** @type {Map<Frame | null | undefined, HTMLElement>} */
    this.buttons = new Map();
  }

  /** @param {Frame} frame */
  describe({ name, lines, widthNs }) {
    const { zoomed } = this;
    const share = `${formatShare(widthNs / zoomed.widthNs)} of ${zoomed.name}`;
    return [
      name,
      ...(lines.length ? lines : [`${formatDuration(widthNs)} in what is below it`]),
      ...(widthNs < zoomed.widthNs ? [share] : []),
    ];
  }

  /**
   * Tab stops at one frame only, and the arrows move from there.
   * @param {KeyboardEvent} event
   * @param {number} index of a box
   */
  pressKey(event, index) {
    const { frame, depth } = this.boxes[index];
    const beside = (/** @type {Box | undefined} */ box) =>
      box?.depth === depth ? box.frame : frame;
    /** @type {Record<string, Frame | null | undefined>} */
    const neighbours = {
      ArrowUp: frame.parent,
      ArrowDown: frame.children.find((child) => this.buttons.has(child)),
      ArrowLeft: beside(this.boxes[index - 1]),
      ArrowRight: beside(this.boxes[index + 1]),
    };
    if (event.key in neighbours) {
      event.preventDefault();
      this.buttons.get(neighbours[event.key])?.focus();
    }
  }

  /**
   * @param {Box} box
   * @param {number} index
   * @param {boolean} isAbove the zoomed frame
   */
  frameButton({ frame, depth, left, width }, index, isAbove) {
    const label = `${frame.name} (${formatDuration(frame.widthNs)})`;
    const made = button(
      "frame clipped",
      () => this.onZoom(frame),
      width > LEAST_LABELLED_SHARE ? label : "",
    );
    made.ariaLabel = label;
    made.tabIndex = frame === this.zoomed ? 0 : -1;
    if (isAbove || !frame.colour) {
      made.classList.add("above");
    } else {
      made.style.background = frame.colour;
    }
    made.style.top = `${FRAME_PITCH * depth}px`;
    made.style.left = `${100 * left}%`;
    made.style.width = `${100 * width}%`;
    made.addEventListener("pointermove", (event) => showTooltip(event, this.describe(frame)));
    made.addEventListener("pointerleave", hideTooltip);
    made.addEventListener("blur", hideTooltip);
    made.addEventListener("keydown", (event) => this.pressKey(event, index));
    made.addEventListener("focus", () => {
      const { x, bottom } = made.getBoundingClientRect();
      this.buttons.forEach((other) => (other.tabIndex = other === made ? 0 : -1));
      if (made.matches(":focus-visible")) {
        showTooltip({ clientX: x, clientY: bottom - FRAME_PITCH / 2 }, this.describe(frame));
      }
    });
    return made;
  }

  /** @param {Frame} zoomed */
  draw(zoomed) {
    const zoomedDepth = callersOf(zoomed).length;
    this.zoomed = zoomed;
    this.boxes = placeFrames(zoomed);
    this.buttons = new Map(
      this.boxes.map((box, index) => [
        box.frame,
        this.frameButton(box, index, index < zoomedDepth),
      ]),
    );
    this.graph.style.height = `${FRAME_PITCH * (this.boxes[this.boxes.length - 1].depth + 1)}px`;
    hideTooltip();
    refill(this.graph, [...this.buttons.values()], () => this.buttons.get(zoomed));
  }
}

/** @param {import("../data.js").Data} data */
export function showFlameGraph(data) {
  const frames = flameFrames(data);
  const tops = frames.filter(({ parent }) => !parent);
  if (!tops.length) {
    hideSection("flame");
    return;
  }
  const flame = new FlameGraph(tops[0], zoom);
  const caption = note();
  const names = tops.map(({ name }) => name);
  const chooser = picker("What to draw", names, (index) => zoom(tops[index]));
  const topOf = (/** @type {Frame} */ frame) => callersOf(frame)[0] ?? frame;

  /** @param {Frame} frame */
  function zoom(frame) {
    chooser.selectedIndex = tops.indexOf(topOf(frame));
    flame.draw(frame);
    caption.textContent = [...topOf(frame).remarks, FLAME_HELP].join(" ");
    remember("flame");
  }

  const section = byId("flame");
  section.firstElementChild?.append(chooser);
  section.append(element("div", "card table-scroller", flame.graph), caption);
  onEscape(section, () => {
    const isZoomed = flame.zoomed.parent !== null;
    zoom(topOf(flame.zoomed));
    return isZoomed;
  });
  zoom(tops[0]);
  addSetting(
    "frame",
    () => (flame.zoomed === tops[0] ? "" : String(frames.indexOf(flame.zoomed))),
    (text) => zoom(frames[parseNumbers(text)[0]] ?? tops[0]),
  );
}
