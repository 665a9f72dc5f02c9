// What a GC pause adds to the panel: its cycle, its phases, and the spans that it stopped.
import { joined, linkButton, note, titledFacts } from "../../common/dom.js";
import { counted, formatBytes, formatDuration } from "../../common/format.js";

/**
 * @typedef {import("../timeline.js").Timeline} Timeline
 * @typedef {import("../scene.js").Scene} Scene
 * @typedef {import("../items.js").Items} Items
 * @typedef {import("../items.js").Group} Group
 */

const MAX_STOPPED_STACKS = 8;
const MAX_STACK_NAMES = 4;

/**
 * The item itself if it is a pause, or the pause that it records if it is a span; else null.
 * @param {Scene} scene
 * @param {number} item
 */
export function pauseOfItem({ items, rows }, item) {
  const lane = items.laneOf(item);
  const lanes = lane.content === "pauses" ? [lane] : (rows.ofGroup.get(lane.group)?.pauses ?? []);
  const [startNs, endNs] = [items.startNs[item], items.endNs[item]];
  const isSame = (/** @type {number} */ other) =>
    items.isFinished(other) && items.startNs[other] === startNs && items.endNs[other] === endNs;
  return (
    lanes.flatMap((each) => items.overlapping(each, startNs, startNs + 1)).find(isSame) ?? null
  );
}

/**
 * @param {string[]} strings
 * @param {import("../../data.js").Cycle} cycle
 */
function cycleFacts(strings, [id, kind, cause, isForced, durationNs, pauseCount, before, after]) {
  const length = durationNs === null ? "" : `${formatDuration(durationNs)}, `;
  const heap = `${formatBytes(before)} before, ${formatBytes(after)} after`;
  /** @type {[string, string][]} */
  const pairs = [
    ["Kind", strings[kind]],
    ["Cause", [strings[cause], isForced ? "forced" : ""].filter(Boolean).join(", ")],
    ["Heap", before === null && after === null ? "" : heap],
    ["In all", length + counted(pauseCount, "pause")],
  ];
  return titledFacts(
    id === null ? "Cycle" : `Cycle ${id}`,
    pairs.filter(([, text]) => text),
  );
}

/**
 * The spans of a group that were open halfway through a pause, other than the collector's own: its
 * ends are no guide, since threads stop and go on one by one. The spans of one thread or fiber are a
 * stack, and others stand alone.
 * @param {Items} items
 * @param {Group} group
 * @param {number} pause
 */
function stacksAround(items, group, pause) {
  const [fromNs, toNs] = [items.startNs[pause], items.endNs[pause]];
  const middleNs = (fromNs + toNs) / 2;
  const around = (/** @type {string} */ content) =>
    group.lanes
      .filter((lane) => lane.content === content)
      .flatMap((lane) => items.overlapping(lane, middleNs, middleNs + 0.5));
  const isSuspended = group.lanes[0].content === "runs" && !around("runs").length;
  const spans = around("spans").filter(
    (item) =>
      !items.isBlock(item) &&
      !items.name(item).startsWith("gc.") &&
      (items.startNs[item] < fromNs || items.endNs[item] > toNs),
  );
  if (isSuspended || !spans.length) {
    return [];
  }
  return group.kind === "async" || group.track === null ? spans.map((span) => [span]) : [spans];
}

/**
 * @param {Timeline} timeline
 * @param {number} pause
 */
function stoppedFacts(timeline, pause) {
  const { items, rows } = timeline.scene;
  const lane = items.laneOf(pause);
  const stacks = rows.all.flatMap(({ group, pauses }) =>
    group && pauses.includes(lane) ? stacksAround(items, group, pause) : [],
  );
  const [list] = titledFacts(
    "Spans that it stopped",
    stacks.slice(0, MAX_STOPPED_STACKS).map((stack) => {
      /** @type {import("../../common/dom.js").Child[]} */
      const names = stack.map((span) =>
        linkButton(() => timeline.reveal(span, pause), items.name(span)),
      );
      if (names.length > MAX_STACK_NAMES) {
        names.splice(1, names.length - MAX_STACK_NAMES, "…");
      }
      return [items.trackTitle(stack[0]), joined(names, " > ")];
    }),
  );
  if (stacks.length > MAX_STOPPED_STACKS) {
    list.append(note(`And ${counted(stacks.length - MAX_STOPPED_STACKS, "other")}.`));
  }
  return list ? [list] : [];
}

/**
 * @param {Timeline} timeline
 * @param {number} pause
 */
export function pauseFacts(timeline, pause) {
  const { strings, data } = timeline.scene.items;
  const [, cycle, phases] = data.pauses.find(([item]) => item === pause) ?? [];
  return [
    ...(cycle ? cycleFacts(strings, cycle) : []),
    ...titledFacts(
      "Phases, summed over threads",
      (phases ?? []).map(([name, ns]) => [formatDuration(ns), strings[name]]),
    ),
    ...stoppedFacts(timeline, pause),
  ];
}
