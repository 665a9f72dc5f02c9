// Explains and lists the spans in a region of a heat map, against the other spans of their name.
// The figures and causes are sums over cells, so they cover every span. The list has those that are
// on the timeline.
import { barList } from "../common/chart.js";
import { closeButton, element, figureTable, linkButton, note } from "../common/dom.js";
import { counted, formatCount, formatDuration, formatExactTime } from "../common/format.js";
import { formatOptionTime, formatShare, formatShellWord, formatWindow } from "../common/format.js";
import { sumOf } from "../common/numbers.js";
import { queryOfSpans } from "../timeline/query.js";

/**
 * @typedef {import("../data.js").HeatMapData} HeatMapData
 * @typedef {import("../timeline/timeline.js").Timeline} Timeline
 * @typedef {{columns: number[], rows: number[]}} Region each is the first, and one past the last
 * @typedef {{name: string, start: number[], duration: number[]}} Bounds the same, in time
 * @typedef {{count: number, meanNs: number, causesNs: number[], unexaminedNs: number}} Means for one span
 */

/** Shares of a difference that is less than this part of the others' mean would be mostly noise. */
const LEAST_EXTRA_SHARE = 0.2;
const LEAST_REGION_SHARE = 0.005;
const MAX_REGION_CAUSES = 7;
const MAX_REGION_SPANS = 8;
const MAX_REGION_VALUES = 3;

/**
 * In a very large trace, some cells have no causes. They are taken to be like the given cells of
 * their row that have.
 * @param {import("../data.js").HeatData} heat
 * @param {HeatMapData} map
 * @param {number[][]} cells
 * @returns {Means}
 */
function meansOf(heat, map, cells) {
  const totalOf = (/** @type {number[][]} */ some) => sumOf(some, (cell) => cell[2]);
  const count = sumOf(cells, (cell) => cell[1]);
  const causesNs = map.causes.map(() => 0);
  let unexaminedNs = 0;
  for (let row = 0; row + 1 < map.bounds_ns.length; row++) {
    const inRow = cells.filter(([place]) => Math.floor(place / heat.column_count) === row);
    const examined = inRow.filter((cell) => cell.length > 3);
    const scale = totalOf(inRow) / (totalOf(examined) || 1);
    unexaminedNs += examined.length || !inRow.length ? 0 : totalOf(inRow) / count;
    for (const cell of examined) {
      for (let i = 3; i < cell.length; i += 2) {
        causesNs[cell[i]] += (scale * cell[i + 1]) / count;
      }
    }
  }
  return { count, meanNs: totalOf(cells) / (count || 1), causesNs, unexaminedNs };
}

/**
 * @param {HeatMapData} map
 * @param {string[]} strings
 * @param {Means} chosen
 * @param {Means} others
 */
function regionCauses(map, strings, chosen, others) {
  const compares = others.count > 0 && chosen.meanNs >= (1 + LEAST_EXTRA_SHARE) * others.meanNs;
  const wholeNs = chosen.meanNs - (compares ? others.meanNs : 0);
  const unexaminedNs = chosen.unexaminedNs - (compares ? others.unexaminedNs : 0);
  const causes = map.causes
    .map(({ kind, label }, index) => {
      const ns = chosen.causesNs[index] - (compares ? others.causesNs[index] : 0);
      return { label: strings[label], className: kind, ns };
    })
    .concat({ label: "(not in the sample)", className: "rest", ns: unexaminedNs })
    .filter(({ ns }) => Math.abs(ns) >= LEAST_REGION_SHARE * wholeNs)
    .sort((a, b) => b.ns - a.ns)
    .slice(0, MAX_REGION_CAUSES);
  const restNs = wholeNs - sumOf(causes, ({ ns }) => ns);
  if (Math.abs(restNs) >= LEAST_REGION_SHARE * wholeNs) {
    causes.push({ label: "(everything else)", className: "rest", ns: restNs });
  }
  const bars = causes.map(({ ns, ...bar }) => ({
    ...bar,
    share: ns / wholeNs,
    figure: formatDuration(ns),
  }));
  const title = `Where ${compares ? "the extra" : "their"} ${formatDuration(wholeNs)} went`;
  const caveat = map.is_sampled ? [note("The causes are from a sample of the spans.")] : [];
  return wholeNs ? [element("div", "", element("h4", "", title), barList(bars), ...caveat)] : [];
}

/**
 * The region's spans that are on the timeline, the longest first.
 * @param {import("../timeline/items.js").Items} items
 * @param {HeatMapData} map
 * @param {Bounds} bounds
 */
function itemsInRegion(items, map, { start, duration }) {
  const { duration_ns } = items.data;
  /** @type {(value: number, range: number[]) => boolean} */
  const isWithin = (value, [low, high]) => value >= low && value < high;
  return items.lanes
    .filter(({ content }) => content === "spans")
    .flatMap((lane) => items.overlapping(lane, start[0], start[1]))
    .filter((item) => items.nameText(item) === map.name && items.isFinished(item))
    .filter((item) => isWithin(items.startNs[item], start) && isWithin(duration_ns[item], duration))
    .sort((a, b) => duration_ns[b] - duration_ns[a]);
}

/**
 * @param {Timeline} timeline
 * @param {HeatMapData} map
 * @param {Bounds} bounds
 * @param {number} count how many spans the region has
 */
function regionList(timeline, map, bounds, count) {
  const { items } = timeline.scene;
  const found = itemsInRegion(items, map, bounds);
  const lines = found.slice(0, MAX_REGION_SPANS).map((item) => {
    const values = items.valuesOf(item).slice(0, MAX_REGION_VALUES);
    const words = values.map((pair) => pair.join(" = ")).join(", ");
    return [
      element("div", "clipped", items.trackTitle(item), element("span", "quiet", ` ${words}`)),
      formatDuration(items.startNs[item]),
      linkButton(() => timeline.reveal(item), formatDuration(items.data.duration_ns[item])),
    ];
  });
  const step = () => timeline.find(queryOfSpans(bounds));
  const merged =
    count > found.length ? ` The other ${formatCount(count - found.length)} were merged.` : "";
  const all = note(
    linkButton(step, `Find ${counted(found.length, "span")} on the timeline.`),
    merged,
  );
  return element("div", "", ...figureTable(["The longest", "start", "duration"], lines), all);
}

/**
 * The command can also tell the values, holders and other threads' spans that go with these.
 * @param {import("../data.js").Overview} overview
 * @param {Bounds} bounds
 */
function explainCommand({ sources, source_count, to_ns }, { name, start, duration }) {
  const words = [
    "etch explain",
    source_count === 1 ? formatShellWord(sources[0].name) : "TRACE",
    formatShellWord(name),
    `--above ${formatOptionTime(duration[0])}`,
    ...(start[0] > 0 || start[1] < to_ns ? [formatWindow(start[0], start[1])] : []),
  ];
  return note("For the values that mark them, run ", element("code", "", words.join(" ")));
}

/**
 * @param {Timeline} timeline
 * @param {HeatMapData} map
 * @param {Region} region
 * @param {() => void} close
 */
export function regionPanel(timeline, map, { columns, rows }, close) {
  const { heat, strings, overview } = timeline.scene.data;
  const isChosen = (/** @type {number[]} */ [place]) => {
    const [column, row] = [place % heat.column_count, Math.floor(place / heat.column_count)];
    return column >= columns[0] && column < columns[1] && row >= rows[0] && row < rows[1];
  };
  const chosen = meansOf(heat, map, map.cells.filter(isChosen));
  const otherCells = map.cells.filter((cell) => !isChosen(cell));
  const others = meansOf(heat, map, otherCells);
  const bounds = {
    name: strings[map.name],
    start: columns.map((column) =>
      Math.max(heat.first_ns + column * heat.column_ns, overview.from_ns),
    ),
    duration: rows.map((row) => map.bounds_ns[row]),
  };
  const between = (/** @type {number[]} */ ends) =>
    ends.map((ns) => formatExactTime(ns)).join(" to ");
  const title =
    `${counted(chosen.count, `${bounds.name} span`)} took ${between(bounds.duration)}, ` +
    `and began at ${between(bounds.start)}`;
  const heading = element(
    "div",
    "heading",
    element("h3", "", title),
    closeButton("Remove the region", close),
  );
  if (!chosen.count) {
    return [heading];
  }
  const share = formatShare(chosen.count / (chosen.count + others.count));
  const comparison = others.count ? `, and the others ${formatDuration(others.meanNs)}` : "";
  return [
    heading,
    element(
      "p",
      "",
      `That is ${share} of them. They took ${formatDuration(chosen.meanNs)} on average${comparison}.`,
    ),
    element(
      "div",
      "findings",
      ...regionCauses(map, strings, chosen, others),
      regionList(timeline, map, bounds, chosen.count),
    ),
    ...(rows[0] > 0 ? [explainCommand(overview, bounds)] : []),
  ];
}
