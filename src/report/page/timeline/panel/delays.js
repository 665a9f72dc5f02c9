// What held the selected span up: pauses, its thread's states, and a fiber's time switched out.
import { joined, linkButton, titledFacts } from "../../common/dom.js";
import { formatDuration } from "../../common/format.js";
import { sumOf } from "../../common/numbers.js";
import { holderOf } from "./state.js";

/**
 * @typedef {import("../scene.js").Scene} Scene
 * @typedef {import("../items.js").Items} Items
 * @typedef {import("../items.js").Group} Group
 * @typedef {{group: Group | undefined, fromNs: number, toNs: number}} Stint a span's time on a thread
 * @typedef {{name: string, ns: number, longest: ?number, longestNs: number}} Delay
 */

const MAX_DELAYS = 6;

/**
 * A fiber's span has one for each of its runs. Where runs were merged, the thread is not known.
 * @param {Items} items
 * @param {number} span
 * @returns {Stint[]}
 */
function stintsOf(items, span) {
  const { group } = items.laneOf(span);
  const [fromNs, toNs] = [items.startNs[span], items.endNs[span]];
  if (group.lanes[0].content !== "runs") {
    return [{ group, fromNs, toNs }];
  }
  const threads = items.groups.filter(
    ({ kind, process }) => kind === "thread" && process === group.process,
  );
  const threadOfTitle = new Map(threads.map((thread) => [thread.title, thread]));
  return items.overlapping(group.lanes[0], fromNs, toNs).map((run) => ({
    group: threadOfTitle.get(items.data.own_track[run]),
    fromNs: Math.max(items.startNs[run], fromNs),
    toNs: Math.min(items.endNs[run], toNs),
  }));
}

/**
 * Of a block that reaches outside a stretch of time, it is not known what lies inside.
 * @param {Items} items
 * @param {number} item
 * @param {number} fromNs
 * @param {number} toNs
 */
function isKnownWithin(items, item, fromNs, toNs) {
  return !items.isBlock(item) || (items.startNs[item] >= fromNs && items.endNs[item] <= toNs);
}

/**
 * @param {Items} items
 * @param {Map<string, Delay>} delays by name
 * @param {import("../items.js").Lane} lane
 * @param {Stint} stint
 */
function addDelays(items, delays, lane, { fromNs, toNs }) {
  for (const item of items.overlapping(lane, fromNs, toNs)) {
    if (isKnownWithin(items, item, fromNs, toNs)) {
      const name = items.isBlock(item) ? `short ${lane.content}` : items.name(item);
      const delay = delays.get(name) ?? { name, ns: 0, longest: item, longestNs: 0 };
      const ns = items.timeWithin(item, fromNs, toNs);
      delay.ns += ns;
      if (ns > delay.longestNs) {
        Object.assign(delay, { longest: item, longestNs: ns });
      }
      delays.set(name, delay);
    }
  }
}

/**
 * @param {Items} items
 * @param {number} span
 * @returns {Delay[]}
 */
function suspensionOf(items, span) {
  const [runs] = items.laneOf(span).group.lanes;
  const [fromNs, toNs] = [items.startNs[span], items.endNs[span]];
  if (runs.content !== "runs") {
    return [];
  }
  const overlapping = items.overlapping(runs, fromNs, toNs);
  if (!overlapping.every((run) => isKnownWithin(items, run, fromNs, toNs))) {
    return [];
  }
  const ranNs = sumOf(overlapping, (run) => items.timeWithin(run, fromNs, toNs));
  const ns = Math.round(toNs - fromNs - ranNs);
  return ns > 0 ? [{ name: "switched out", ns, longest: null, longestNs: 0 }] : [];
}

/**
 * By name, the longest first.
 * @param {Scene} scene
 * @param {number} span
 */
function delaysOf({ items, rows }, span) {
  /** @type {Map<string, Delay>} */
  const delays = new Map();
  for (const stint of stintsOf(items, span)) {
    const pauses = rows.ofGroup.get(stint.group ?? items.laneOf(span).group)?.pauses ?? [];
    const states = stint.group?.lanes.filter(({ content }) => content === "states") ?? [];
    [...pauses, ...states].forEach((lane) => addDelays(items, delays, lane, stint));
  }
  return [...delays.values(), ...suspensionOf(items, span)].sort((a, b) => b.ns - a.ns);
}

/**
 * @param {import("../timeline.js").Timeline} timeline
 * @param {number} span
 */
export function delayFacts(timeline, span) {
  const delays = delaysOf(timeline.scene, span).slice(0, MAX_DELAYS);
  return titledFacts(
    "While it was open",
    delays.map(({ name, ns, longest }) => {
      if (longest === null) {
        return [formatDuration(ns), name];
      }
      const holder = holderOf(timeline, longest, span);
      const show = linkButton(() => timeline.reveal(longest, span), name);
      return [formatDuration(ns), joined(holder ? [show, holder] : [show], " held by ")];
    }),
  );
}
