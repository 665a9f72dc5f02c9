// What the timeline says in words: an item's times, a counter's value, and what was merged.
import { counted, formatDuration, formatExactTime, formatSample } from "../../common/format.js";
import { bisect } from "../../common/numbers.js";
import { INCOMPLETE, INSTANT } from "../../data.js";

/** @typedef {import("../items.js").Items} Items */

/**
 * @param {Items} items
 * @param {number} item
 */
export function titleOfItem(items, item) {
  const members = items.laneOf(item).content;
  return items.isBlock(item)
    ? `${counted(items.data.count[item], members, members)}, merged`
    : items.name(item);
}

/**
 * @param {Items} items
 * @param {number} item
 * @returns {[string, string][]}
 */
export function timesOfItem(items, item) {
  const { count, duration_ns, part_ns, cpu_ns } = items.data;
  const restNs = duration_ns[item] - part_ns[item];
  if (count[item] === INSTANT) {
    return [["Duration", "an instant"]];
  }
  if (count[item] === INCOMPLETE) {
    const duration = duration_ns[item] ? formatDuration(duration_ns[item]) : "";
    return [
      ["Duration", duration ? `over ${duration}: it never ended` : "unknown: it never ended"],
    ];
  }
  if (items.isBlock(item)) {
    return [
      ["Together", `${formatDuration(restNs)} of ${formatDuration(duration_ns[item])}`],
      ["The longest is", items.name(item)],
    ];
  }
  /** @type {[string, string][]} */
  const times = [["Duration", formatDuration(duration_ns[item])]];
  if (part_ns[item]) {
    times.push(["Self", formatDuration(restNs)]);
  }
  if (cpu_ns[item] >= 0) {
    times.push(["CPU", formatDuration(cpu_ns[item])]);
  }
  return times;
}

/**
 * @param {Items} items
 * @param {number} item
 */
export function describeItem(items, item) {
  const times = timesOfItem(items, item).map(([key, value]) => `${key}: ${value}`);
  return [titleOfItem(items, item), ...times];
}

/**
 * Null before the first sample.
 * @param {import("../../data.js").Counter} counter
 * @param {string[]} strings
 * @param {number} ns
 */
export function describeSample({ samples: { points }, unit }, strings, ns) {
  const index = bisect(0, points.length / 2, (i) => points[2 * i] > ns) - 1;
  if (index < 0) {
    return null;
  }
  const [timeNs, value] = points.slice(2 * index);
  return [formatSample(value, strings[unit]), `sampled at ${formatExactTime(timeNs)}`];
}

/**
 * What the page had no room for, or "".
 * @param {import("../../data.js").Data} data
 */
export function describeOmissions({ timeline, counters }) {
  const thinned = counters.rows.filter(({ samples }) => samples.count > samples.points.length / 2);
  /** @type {[number, string, string][]} */
  const omissions = [
    [timeline.merged_spans, "short event", "merged into blocks"],
    [timeline.hidden_spans, "span", "too deep to draw"],
    [timeline.spans_short_of_values, "span", "short of some values"],
    [timeline.omitted_links, "link", "left out"],
    [thinned.length, "counter", "thinned"],
    [counters.omitted, "counter", "left out"],
  ];
  const parts = omissions
    .filter(([count]) => count)
    .map(([count, what, fate]) => `${counted(count, what)} ${fate}`);
  return parts.length
    ? `To keep this page small, detail was reduced: ${parts.join(", ")}. The slowest spans were kept, ` +
        "and the statistics cover every span. For more, make a report with --from and --to."
    : "";
}
