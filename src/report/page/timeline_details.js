// What the timeline says in words: tooltips, the panel of the selected item, and what was merged.
import { INCOMPLETE, INSTANT } from "./data.js";
import { button, element, titledFacts } from "./dom.js";
import { counted, formatDuration, formatExactTime, formatSample, formatWindow } from "./format.js";
import { bisect } from "./timeline_items.js";

/** @typedef {import("./timeline_items.js").Items} Items */

const MAX_LISTED_LINKS = 50;

/**
 * @param {Items} items
 * @param {number} item
 */
function titleOfItem(items, item) {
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
function timesOfItem(items, item) {
  const { count, duration_ns, part_ns, cpu_ns } = items.data;
  const restNs = duration_ns[item] - part_ns[item];
  if (count[item] === INSTANT) {
    return [["Duration", "an instant"]];
  }
  if (count[item] === INCOMPLETE) {
    return [["Duration", "unknown: it never ended"]];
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
 * @param {import("./data.js").Counter} counter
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
 * @param {import("./data.js").Data} data
 * @param {Items} items
 * @param {number} item
 * @returns {[string, string][]}
 */
function peersOfItem({ table }, items, item) {
  const isAsync = items.laneOf(item).group.kind === "async";
  const row = table.rows.find(
    ({ name, category, async }) =>
      name === items.nameText(item) && category === items.categoryText(item) && async === isAsync,
  );
  if (!row || row.count < 2 || items.isBlock(item)) {
    return [];
  }
  const spread = `p50 ${formatDuration(row.p50_ns)}, p99 ${formatDuration(row.p99_ns)}`;
  return [[`All ${counted(row.count, "span")}`, spread]];
}

/**
 * @param {import("./data.js").Data} data
 * @param {import("./timeline.js").Scene} scene
 * @param {number} item
 * @param {(item: number) => void} follow
 */
export function detailsOf(data, { items, links }, item, follow) {
  const trackOf = (/** @type {number} */ of) => data.strings[items.laneOf(of).group.title];
  const startNs = items.startNs[item];
  const window = element(
    "code",
    "",
    formatWindow(startNs, Math.max(items.endNs[item], startNs + 1)),
  );
  window.title = "The options that cut it out";
  const category = items.isBlock(item) ? "" : data.strings[items.categoryText(item)];
  const time = titledFacts("Time", [
    ...timesOfItem(items, item),
    ...peersOfItem(data, items, item),
  ]);
  const place = titledFacts("Place", [
    ["On", trackOf(item)],
    ["Start", formatExactTime(startNs)],
    ["Category", category || "–"],
  ]);
  const linked = titledFacts(
    links.length > MAX_LISTED_LINKS ? `The first ${MAX_LISTED_LINKS} links` : "Links",
    links.slice(0, MAX_LISTED_LINKS).map(({ other, isOutgoing, waitNs }) => {
      const name = button("link", () => follow(other), items.name(other));
      const rest = ` on ${trackOf(other)}, after a wait of ${formatDuration(waitNs)}`;
      return [isOutgoing ? "Leads to" : "Caused by", element("span", "", name, rest)];
    }),
  );
  const values = titledFacts("Values", items.valuesOf(item));
  return [
    element("div", "heading", element("h3", "", titleOfItem(items, item)), window),
    element("div", "columns", ...time, ...place, ...values, ...linked),
  ];
}

/**
 * What the page had no room for, or "".
 * @param {import("./data.js").Data} data
 */
export function describeOmissions({ timeline, counters }) {
  const thinned = counters.rows.filter(({ samples }) => samples.count > samples.points.length / 2);
  /** @type {[number, string, string][]} */
  const omissions = [
    [timeline.merged_spans, "short span", "merged into blocks"],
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
