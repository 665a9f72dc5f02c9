// The flame graph: the total time of each chain of callers, with the roots on top.
import { byId, element, hideSection, hideTooltip, note, picker, showTooltip } from "./dom.js";
import { counted, formatDuration, formatShare } from "./format.js";
import { SPAN_COLOURS, colourOfName } from "./theme.js";

/**
 * @typedef {object} Frame
 * @property {string} name
 * @property {?import("./data.js").FlameRow} row null for the frame above all roots
 * @property {?Frame} parent
 * @property {Frame[]} children
 * @property {number} widthNs its total; or its children's, if it never ended or they overlap
 */

const FRAME_PITCH = 20;
const LEAST_FRAME_SHARE = 0.001;

/**
 * Async spans overlap the threads' own, so each kind has its own tree.
 * @param {import("./data.js").Data} data
 */
function flameTrees({ flame, strings }) {
  /** @type {Frame[]} */
  const tops = ["All threads", "All async spans"].map((name) => {
    return { name, row: null, parent: null, children: [], widthNs: 0 };
  });
  const frames = [...tops];
  /** @type {Frame[]} */
  const path = [];
  for (const row of flame.rows) {
    const parent = row.depth ? path[row.depth - 1] : tops[Number(row.async)];
    const frame = { name: strings[row.name], row, parent, children: [], widthNs: 0 };
    parent.children.push(frame);
    path[row.depth] = frame;
    frames.push(frame);
  }
  for (const frame of frames.reverse()) {
    frame.widthNs = Math.max(frame.widthNs, frame.row?.total_ns ?? 0);
    if (frame.parent) {
      frame.parent.widthNs += frame.widthNs;
    }
  }
  return tops.filter((top) => top.widthNs > 0);
}

/**
 * @param {Frame} frame
 * @param {Frame} focus
 */
function describeFrame({ name, row, widthNs }, focus) {
  if (!row?.count) {
    return [name, `${formatDuration(widthNs)} in the spans below it`];
  }
  const lines = [
    name,
    `${formatDuration(row.total_ns)} in ${counted(row.count, "span")}`,
    `${formatDuration(row.self_ns)} self`,
  ];
  if (widthNs < focus.widthNs) {
    lines.push(`${formatShare(widthNs / focus.widthNs)} of ${focus.name}`);
  }
  return lines;
}

/**
 * Draws `focus` at full width, below its callers.
 * @param {HTMLElement} graph
 * @param {Frame} focus
 */
function drawFlameGraph(graph, focus) {
  const placed = [];
  for (let caller = focus.parent; caller; caller = caller.parent) {
    placed.push(caller);
  }
  const boxes = placed.reverse().map((frame, depth) => ({ frame, depth, left: 0, width: 1 }));
  const focusDepth = boxes.length;
  boxes.push({ frame: focus, depth: focusDepth, left: 0, width: 1 });
  for (let index = focusDepth; index < boxes.length; index++) {
    let { left } = boxes[index];
    for (const frame of boxes[index].frame.children) {
      const width = frame.widthNs / focus.widthNs;
      if (width >= LEAST_FRAME_SHARE) {
        boxes.push({ frame, depth: boxes[index].depth + 1, left, width });
      }
      left += width;
    }
  }

  graph.replaceChildren();
  graph.style.height = `${FRAME_PITCH * (boxes[boxes.length - 1].depth + 1)}px`;
  for (const { frame, depth, left, width } of boxes) {
    const label = `${frame.name} (${formatDuration(frame.widthNs)})`;
    const box = element("div", "frame clipped", width > 0.02 ? label : "");
    if (depth < focusDepth || !frame.row) {
      box.classList.add("above");
    } else {
      box.style.background = SPAN_COLOURS[colourOfName(frame.row.name)];
    }
    box.style.top = `${FRAME_PITCH * depth}px`;
    box.style.left = `${100 * left}%`;
    box.style.width = `${100 * width}%`;
    box.addEventListener("pointermove", (event) => showTooltip(event, describeFrame(frame, focus)));
    box.addEventListener("pointerleave", hideTooltip);
    box.addEventListener("click", () => {
      hideTooltip();
      drawFlameGraph(graph, frame);
    });
    graph.append(box);
  }
}

/** @param {import("./data.js").Data} data */
export function showFlameGraph(data) {
  const trees = flameTrees(data);
  if (!trees.length) {
    hideSection("flame");
    return;
  }
  const graph = element("div", "frames");
  const section = byId("flame");
  const names = trees.map((tree) => tree.name);
  section.firstElementChild?.append(
    picker("Kind of span", names, (index) => drawFlameGraph(graph, trees[index])),
  );
  section.append(
    element("div", "card table-scroller", graph),
    note("Width is total time. Click a frame to zoom in, and one above it to zoom out."),
  );
  if (data.flame.omitted) {
    section.append(note(`Left out: ${counted(data.flame.omitted, "frame")} with less time.`));
  }
  drawFlameGraph(graph, trees[0]);
}
