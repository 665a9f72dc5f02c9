// The trees that the flame graph can draw.
import { counted, formatDuration } from "../common/format.js";
import { SPAN_COLOURS, colourOfName } from "../common/theme.js";

/**
 * @typedef {object} Frame
 * @property {string} name
 * @property {string[]} lines what its tooltip says of it
 * @property {string[]} remarks of the frame above all roots: what the reader must know of its tree
 * @property {string} colour empty for the frame above all roots
 * @property {?Frame} parent
 * @property {Frame[]} children
 * @property {number} widthNs its total; or its children's, if it never ended or they overlap
 */

/** Functions are paler than spans, and grey where most of their time was off the CPU. */
const FUNCTION_COLOURS = ["#f6d8b8", "#f3e3bd", "#f5cfc0", "#eddcc8"];
const WAITING_FUNCTION_COLOUR = "#d5dae3";
const SAMPLED_REMARK =
  "Width is sampled time. Functions are paler than spans, and grey if they were mostly off the CPU.";

/** @param {number} count */
function omissionOf(count) {
  return count ? `Left out: ${counted(count, "frame")} with less time.` : "";
}

/**
 * @param {Frame[]} frames all so far; it is added
 * @param {Partial<Frame>} fields
 */
function addFrame(frames, fields) {
  /** @type {Frame} */
  const frame = {
    name: "",
    lines: [],
    remarks: [],
    colour: "",
    parent: null,
    children: [],
    widthNs: 0,
    ...fields,
  };
  frame.parent?.children.push(frame);
  frames.push(frame);
  return frame;
}

/**
 * Async spans overlap the threads' own, so each kind has its own tree.
 * @param {import("../data.js").Data} data
 * @param {Frame[]} frames
 */
function addSpanFrames({ flame, strings }, frames) {
  const remarks = ["Width is total time.", omissionOf(flame.omitted)];
  const tops = ["Spans of all threads", "Async spans"].map((name) =>
    addFrame(frames, { name, remarks }),
  );
  /** @type {Frame[]} */
  const path = [];
  for (const { name, depth, async, count, total_ns, self_ns } of flame.rows) {
    const total = `${formatDuration(total_ns)} in ${counted(count, "span")}`;
    path[depth] = addFrame(frames, {
      name: strings[name],
      lines: count ? [total, `${formatDuration(self_ns)} self`] : [],
      colour: SPAN_COLOURS[colourOfName(name)],
      parent: depth ? path[depth - 1] : tops[Number(async)],
      widthNs: total_ns,
    });
  }
}

/** @param {import("../data.js").SampledRow} row */
function colourOfSampled({ name, is_span, total_ns, off_cpu_ns }) {
  if (is_span) {
    return SPAN_COLOURS[colourOfName(name)];
  }
  const isWaiting = off_cpu_ns > total_ns / 2;
  return isWaiting ? WAITING_FUNCTION_COLOUR : FUNCTION_COLOURS[name % FUNCTION_COLOURS.length];
}

/**
 * @param {import("../data.js").Data["sampled_flames"][number]} tree
 * @param {string[]} strings
 * @param {Frame[]} frames
 */
function addSampledFrames({ title, rows, omitted }, strings, frames) {
  const top = addFrame(frames, { name: title, remarks: [SAMPLED_REMARK, omissionOf(omitted)] });
  /** @type {Frame[]} */
  const added = [];
  for (const row of rows) {
    const lines = [
      `${formatDuration(row.total_ns)} sampled${row.is_span ? " in this span" : ""}`,
      row.is_span ? "" : `${formatDuration(row.self_ns)} self`,
      row.off_cpu_ns ? `${formatDuration(row.off_cpu_ns)} off the CPU` : "",
      strings[row.location],
    ];
    const frame = addFrame(frames, {
      name: strings[row.name],
      lines: lines.filter(Boolean),
      colour: colourOfSampled(row),
      parent: row.parent === null ? top : added[row.parent],
      widthNs: row.total_ns,
    });
    added.push(frame);
  }
}

/**
 * The frames of all trees, each after its parent. A frame's children are the widest first.
 * @param {import("../data.js").Data} data
 */
export function flameFrames(data) {
  /** @type {Frame[]} */
  const frames = [];
  const [inSpans, ...profiles] = data.sampled_flames;
  addSampledFrames(inSpans, data.strings, frames);
  addSpanFrames(data, frames);
  profiles.forEach((tree) => addSampledFrames(tree, data.strings, frames));
  for (const frame of [...frames].reverse()) {
    frame.children.sort((a, b) => b.widthNs - a.widthNs);
    const childrenNs = frame.children.reduce((ns, child) => ns + child.widthNs, 0);
    frame.widthNs = Math.max(frame.widthNs, childrenNs);
  }
  return frames.filter(({ widthNs }) => widthNs > 0);
}
