// A row's durations: as a sparkline, and as a histogram whose buckets lead to their spans.
import { barList } from "../common/chart.js";
import { element, linkButton, note, shape } from "../common/dom.js";
import { counted, formatExactTime, roundStep } from "../common/format.js";
import { queryOfSpans } from "../timeline/query.js";

/**
 * @typedef {import("../data.js").TableRow} TableRow
 * @typedef {import("../timeline/timeline.js").Timeline} Timeline
 */

const SPARKLINE = { width: 168, height: 18 };

/**
 * The ends of the buckets that all sparklines share, with none left out for being empty.
 * @param {TableRow[]} rows
 */
export function sparklineScale(rows) {
  const used = rows.filter(({ histogram }) => histogram.length);
  const highNs = Math.max(1, ...used.map(({ histogram }) => histogram[histogram.length - 1][1]));
  const scale = [Math.min(highNs - 1, ...used.map(({ histogram }) => histogram[0][0]))];
  while (scale[scale.length - 1] < highNs) {
    scale.push(roundStep(Math.max(1.5 * scale[scale.length - 1], 1)));
  }
  return scale;
}

/**
 * Heights go by the square root, so that a thin tail shows beside the bulk.
 * @param {TableRow} row
 * @param {number[]} scale
 */
export function sparkline({ histogram }, scale) {
  const { width, height } = SPARKLINE;
  const step = width / (scale.length - 1);
  const most = Math.max(...histogram.map(([, , count]) => count));
  const bars = histogram
    .filter(([, , count]) => count)
    .map(([lowNs, , count]) => {
      const barHeight = Math.max(2, height * Math.sqrt(count / most));
      return `M${step * scale.indexOf(lowNs)} ${height}v${-barHeight}h${step - 1}V${height}z`;
    });
  return shape("svg", { class: "sparkline", width, height }, shape("path", { d: bars.join("") }));
}

/**
 * A query for just the spans that the row counts. It names no more than it must to tell them apart.
 * @param {import("../data.js").Data} data
 * @param {TableRow} row
 * @param {number[]} [duration]
 */
function queryOfRow({ table, strings, overview }, row, duration) {
  const namesakes = table.rows.filter(({ name }) => name === row.name);
  const hasOtherCategory =
    table.omitted || namesakes.some(({ category }) => category !== row.category);
  const hasOtherKind = namesakes.some(({ async }) => async !== row.async);
  return queryOfSpans({
    name: strings[row.name],
    category: hasOtherCategory ? strings[row.category] : undefined,
    kind: hasOtherKind ? (row.async ? "async" : "span") : undefined,
    start: overview.from_ns ? [overview.from_ns] : undefined,
    duration,
  });
}

/**
 * @param {Timeline} timeline
 * @param {TableRow} row
 */
function showLongest(timeline, row) {
  const { data, items } = timeline.scene;
  const isOwn = (/** @type {number} */ item) =>
    items.nameText(item) === row.name &&
    items.categoryText(item) === row.category &&
    (items.laneOf(item).group.kind === "async") === row.async &&
    items.isFinished(item);
  timeline.search.set(queryOfRow(data, row));
  timeline.show({ start_ns: row.longest_start_ns ?? 0, duration_ns: row.max_ns }, isOwn);
}

/**
 * What opens under a row of the table.
 * @param {Timeline} timeline
 * @param {TableRow} row
 */
export function histogramPanel(timeline, row) {
  const { data } = timeline.scene;
  const { strings } = data;
  const bars = row.histogram.map(([lowNs, highNs, count]) => ({
    label: `${formatExactTime(lowNs)} to ${formatExactTime(highNs)}`,
    share: count / row.count,
    figure: counted(count, "span"),
    onClick: count ? () => timeline.find(queryOfRow(data, row, [lowNs, highNs])) : undefined,
  }));
  const lead = row.count
    ? [linkButton(() => showLongest(timeline, row), "Show the longest"), ", or click a bucket."]
    : [linkButton(() => timeline.find(queryOfRow(data, row)), "Show one"), "; none of them ended."];
  const about = [
    row.location ? `It begins at ${strings[row.location]}.` : "",
    row.description ? `Category ${strings[row.category]}: ${strings[row.description]}` : "",
  ];
  return element(
    "div",
    "histogram",
    barList(bars),
    element("div", "", ...lead),
    note(about.join(" ")),
  );
}
