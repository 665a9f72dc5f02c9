// The panel of the marked range: its length, and statistics of what lies in it on the shown tracks.
import { button, closeButton, element, figureTable, linkButton, note } from "../../common/dom.js";
import { counted, formatCount, formatDuration, formatWindow } from "../../common/format.js";
import { percentile, sumOf } from "../../common/numbers.js";
import { INSTANT } from "../../data.js";

/**
 * @typedef {import("../items.js").Items} Items
 * @typedef {import("../items.js").Lane} Lane
 *
 * @typedef {object} Tally the items of one name, or all blocks of one kind
 * @property {string} name
 * @property {Lane["content"]} content
 * @property {number} count
 * @property {number} insideNs
 * @property {number} selfNs
 * @property {number[]} durationsNs whole, of those that are finished
 * @property {?number} longest an item; null for blocks
 */

const MAX_RANGE_ROWS = 50;

/**
 * A span's time in the range that is in no child. For one that crosses an end of the range, its
 * children are taken to be what lies under it in the next lane.
 * @param {Items} items
 * @param {number} item
 * @param {Lane | undefined} below
 * @param {number[]} range
 */
function selfTimeWithin(items, item, below, range) {
  const fromNs = Math.max(items.startNs[item], range[0]);
  const toNs = Math.min(items.endNs[item], range[1]);
  if (items.isFinished(item) && toNs - fromNs === items.data.duration_ns[item]) {
    return toNs - fromNs - items.data.part_ns[item];
  }
  const isChild = (/** @type {number} */ other) =>
    items.startNs[other] >= items.startNs[item] && items.endNs[other] <= items.endNs[item];
  const under = below?.content === "spans" ? items.overlapping(below, fromNs, toNs) : [];
  return (
    toNs - fromNs - sumOf(under.filter(isChild), (child) => items.timeWithin(child, fromNs, toNs))
  );
}

/**
 * @param {Items} items
 * @param {Map<string, Tally>} tallies
 * @param {Lane} lane
 * @param {Lane | undefined} below
 * @param {number[]} range
 */
function tallyLane(items, tallies, lane, below, range) {
  const { count, duration_ns } = items.data;
  const { content } = lane;
  for (const item of items.overlapping(lane, range[0], range[1])) {
    const isBlock = items.isBlock(item);
    const key = isBlock ? content : `${content} ${items.data.label[item]} ${lane.group.kind}`;
    let tally = tallies.get(key);
    if (!tally) {
      const name = isBlock ? `(short ${content} that were merged)` : items.name(item);
      const longest = isBlock ? null : item;
      tally = { name, content, count: 0, insideNs: 0, selfNs: 0, durationsNs: [], longest };
      tallies.set(key, tally);
    }
    tally.count += Math.max(count[item], 1);
    tally.insideNs += items.timeWithin(item, range[0], range[1]);
    if (tally.longest !== null && count[item] !== INSTANT) {
      tally.selfNs += selfTimeWithin(items, item, below, range);
    }
    if (tally.longest !== null && items.isFinished(item)) {
      tally.durationsNs.push(duration_ns[item]);
      const isLonger =
        !items.isFinished(tally.longest) || duration_ns[item] > duration_ns[tally.longest];
      tally.longest = isLonger ? item : tally.longest;
    }
  }
}

/**
 * @param {import("../scene.js").Scene} scene
 * @param {number[]} range
 */
function tallyRange({ items, rows }, range) {
  /** @type {Map<string, Tally>} */
  const tallies = new Map();
  for (const { group } of rows.wanted()) {
    group?.lanes.forEach((lane, index) => {
      if (lane.content !== "runs") {
        tallyLane(items, tallies, lane, group.lanes[index + 1], range);
      }
    });
  }
  return [...tallies.values()].sort((a, b) => b.insideNs - a.insideNs);
}

/**
 * @param {import("../timeline.js").Timeline} timeline
 * @param {Tally} tally
 */
function tallyCells(timeline, { name, content, count, insideNs, selfNs, durationsNs, longest }) {
  const sorted = Float64Array.from(durationsNs).sort();
  const kind = { spans: "", runs: "", pauses: " GC pause", states: " thread state" }[content];
  const label = longest === null ? name : linkButton(() => timeline.reveal(longest), name);
  return [
    element("span", "", label, element("span", "quiet", kind === ` ${name}` ? "" : kind)),
    formatCount(count),
    formatDuration(insideNs),
    formatDuration(content === "spans" && longest !== null ? selfNs : null),
    ...[50, 99, 100].map((percent) => formatDuration(percentile(sorted, percent))),
  ];
}

/**
 * @param {import("../timeline.js").Timeline} timeline
 * @param {number[]} range
 */
export function rangePanel(timeline, range) {
  const [fromNs, toNs] = range;
  const tallies = tallyRange(timeline.scene, range);
  const zoom = () => {
    timeline.scene.view.show(fromNs, toNs);
    timeline.moved("");
  };
  const heading = element(
    "div",
    "heading",
    element("h3", "", `A range of ${formatDuration(toNs - fromNs)}`),
    button("", zoom, "Zoom to it"),
    element("code", "", formatWindow(fromNs, toNs)),
    closeButton("Remove the range", () => timeline.setRange(null)),
  );
  const table = figureTable(
    ["Name", "Count", "Time inside", "Self inside", "p50", "p99", "Max"],
    tallies.slice(0, MAX_RANGE_ROWS).map((tally) => tallyCells(timeline, tally)),
  );
  const remarks = [
    tallies.length
      ? "Percentiles are of whole durations. A name leads to its longest."
      : "Nothing lies in it.",
    timeline.scene.rows.filter ? "Only the tracks that are shown count." : "",
    tallies.length > MAX_RANGE_ROWS
      ? `Left out: ${counted(tallies.length - MAX_RANGE_ROWS, "name")} with less time.`
      : "",
    tallies.some(({ longest }) => longest === null)
      ? "Merged spans are not in their name's row; etch summary with the options above has them all."
      : "",
  ];
  return [heading, element("div", "sideways", ...table), note(remarks.join(" "))];
}
