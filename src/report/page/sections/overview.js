// The top of the page: what was lost or is doubtful, and then the trace's size.
import { byId, element, joined, linkButton, note, tiles, titledFacts } from "../common/dom.js";
import { counted, formatCount, formatDuration, formatShare } from "../common/format.js";
import { formatWindow } from "../common/format.js";
import { sumOf } from "../common/numbers.js";
import { INCOMPLETE } from "../data.js";

const MAX_OPEN_STACKS = 12;

/** @type {Record<string, string>} */
const UNCLOSED_STATES = {
  crashed: "was never closed: its process crashed, was killed, or called _exit",
  live: "was still being written",
};

/** @param {import("../data.js").Overview} overview */
function warningsOf(overview) {
  const warnings = overview.warnings.map(({ message, more }) =>
    more ? `${message} (and ${formatCount(more)} more like it)` : message,
  );
  for (const { name, state } of overview.sources.filter(
    (source) => UNCLOSED_STATES[source.state],
  )) {
    warnings.unshift(`${name} ${UNCLOSED_STATES[state]}.`);
  }
  if (overview.is_selection) {
    const window = formatWindow(overview.from_ns, overview.to_ns);
    const isCut = overview.from_ns > 0 || overview.to_ns < overview.duration_ns;
    warnings.push(`This report covers a selected part of the trace${isCut ? `: ${window}` : "."}`);
  }
  return warnings;
}

/**
 * @param {import("../data.js").Data["collectors"]} collectors
 * @returns {[string, string][]}
 */
function collectorFigures({ rows, omitted }) {
  const costs = rows.flatMap(({ cost_share }) => cost_share ?? []);
  const times = Object.entries({
    "GC pauses in all": sumOf(rows, ({ pauses }) => pauses.total_ns),
    "Longest GC pause": Math.max(0, ...rows.map(({ pauses }) => pauses.max_ns ?? 0)),
    "GC stalls in all": sumOf(rows, ({ stall_ns }) => stall_ns),
  });
  /** @type {[string, string][]} */
  const figures = times.filter(([, ns]) => ns).map(([label, ns]) => [label, formatDuration(ns)]);
  if (costs.length) {
    figures.unshift([
      costs.length > 1 ? "Highest GC cost" : "GC cost",
      formatShare(Math.max(...costs)),
    ]);
  }
  return omitted ? [] : figures;
}

/** @param {import("../data.js").Data} data */
function figuresOf({ overview, collectors }) {
  /** @type {[string, string][]} */
  const figures = [
    ["Duration", formatDuration(overview.to_ns - overview.from_ns)],
    ["Spans", formatCount(overview.spans)],
    ["Threads", formatCount(overview.threads)],
    ...collectorFigures(collectors),
  ];
  figures.push(["Spans that never ended", formatCount(overview.incomplete)]);
  figures.push(["Events dropped", formatCount(overview.dropped)]);
  if (overview.overwritten) {
    figures.push(["Events overwritten", formatCount(overview.overwritten)]);
  }
  return figures;
}

/**
 * What each thread and fiber was in the middle of, when a trace stops short.
 * @param {import("../data.js").Data} data
 * @param {import("../timeline/timeline.js").Timeline} timeline
 */
function openStacksOf({ overview, strings }, timeline) {
  const { items } = timeline.scene;
  const stacks = items.groups
    .filter(({ kind, track }) => kind !== "async" && track !== null)
    .map(({ title, lanes }) => {
      const lastItems = lanes.map(({ end }) => end - 1);
      return { title, open: lastItems.filter((item) => items.data.count[item] === INCOMPLETE) };
    })
    .filter(({ open }) => open.length);
  if (!stacks.length || overview.sources.every(({ state }) => state === "clean")) {
    return [];
  }
  const list = titledFacts(
    "Open when the trace ended",
    stacks.slice(0, MAX_OPEN_STACKS).map(({ title, open }) => {
      const names = open.map((item) => linkButton(() => timeline.reveal(item), items.name(item)));
      return [strings[title], joined(names, " > ")];
    }),
  );
  if (stacks.length > MAX_OPEN_STACKS) {
    list.push(note(`And on ${counted(stacks.length - MAX_OPEN_STACKS, "other track")}.`));
  }
  return [element("div", "card notice open-stacks", ...list)];
}

/**
 * What a trigger's snapshot was taken for.
 * @param {import("../data.js").Overview} overview
 * @param {import("../timeline/timeline.js").Timeline} timeline
 */
function firingsOf({ firings }, timeline) {
  const list = titledFacts(
    "Set off a trigger",
    firings.map((firing) => {
      const { name, duration_ns, limit_ns } = firing;
      const show = () => timeline.show(firing, (item) => timeline.scene.items.name(item) === name);
      const took = duration_ns === null ? "was still open" : `took ${formatDuration(duration_ns)}`;
      return [linkButton(show, name), `${took}; the limit is ${formatDuration(limit_ns)}`];
    }),
  );
  return list.map((facts) => element("div", "card notice", facts));
}

/**
 * @param {import("../data.js").Data} data
 * @param {import("../timeline/timeline.js").Timeline} timeline
 */
export function showOverview(data, timeline) {
  const { sources, source_count, version } = data.overview;
  const others = source_count > 1 ? ` and ${counted(source_count - 1, "other file")}` : "";
  const title = (sources[0]?.name ?? "") + others;
  document.title = `${title} – etch report`;
  byId("title").textContent = title;
  byId("overview").append(
    ...warningsOf(data.overview).map((warning) => element("p", "warning", warning)),
    ...firingsOf(data.overview, timeline),
    ...openStacksOf(data, timeline),
    tiles(figuresOf(data)),
  );
  const names = sources.map(({ name, format, state }) => `${name} (${format}, ${state})`);
  const rest = source_count > sources.length ? " and others" : "";
  byId("footer").textContent = `Written by etch ${version} from ${names.join(", ")}${rest}.`;
}
