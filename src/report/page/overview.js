// The top of the page: what was lost or is doubtful, and then the trace's size.
import { INCOMPLETE } from "./data.js";
import { button, byId, element, note, tiles, titledFacts } from "./dom.js";
import { counted, formatCount, formatDuration, formatWindow } from "./format.js";

const MAX_OPEN_STACKS = 12;

/** @type {Record<string, string>} */
const UNCLOSED_STATES = {
  crashed: "was never closed: its process crashed, was killed, or called _exit",
  live: "was still being written",
};

/** @param {import("./data.js").Overview} overview */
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
    const isCut = overview.to_ns - overview.from_ns < overview.duration_ns;
    warnings.push(`This report covers a selected part of the trace${isCut ? `: ${window}` : "."}`);
  }
  return warnings;
}

/** @param {import("./data.js").Data} data */
function figuresOf({ overview, collectors }) {
  /** @type {[string, string][]} */
  const figures = [
    ["Duration", formatDuration(overview.to_ns - overview.from_ns)],
    ["Spans", formatCount(overview.spans)],
    ["Threads", formatCount(overview.threads)],
  ];
  const pauses = collectors.rows.map((row) => row.pauses).filter(({ count }) => count);
  if (pauses.length && !collectors.omitted) {
    const totalNs = pauses.reduce((sum, { total_ns }) => sum + (total_ns ?? 0), 0);
    const longestNs = Math.max(...pauses.map(({ max_ns }) => max_ns ?? 0));
    figures.push(["GC pauses in all", formatDuration(totalNs)]);
    figures.push(["Longest GC pause", formatDuration(longestNs)]);
  }
  figures.push(["Spans that never ended", formatCount(overview.incomplete)]);
  figures.push(["Events dropped", formatCount(overview.dropped)]);
  if (overview.overwritten) {
    figures.push(["Events overwritten", formatCount(overview.overwritten)]);
  }
  return figures;
}

/**
 * What each thread and fiber was in the middle of, when a trace stops short.
 * @param {import("./data.js").Data} data
 * @param {import("./timeline.js").Timeline} timeline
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
      const path = open.flatMap((item) => [
        " > ",
        button("link", () => timeline.reveal(item), items.name(item)),
      ]);
      return [strings[title], element("span", "", ...path.slice(1))];
    }),
  );
  if (stacks.length > MAX_OPEN_STACKS) {
    list.push(note(`And on ${counted(stacks.length - MAX_OPEN_STACKS, "other track")}.`));
  }
  return [element("div", "card open-stacks", ...list)];
}

/**
 * @param {import("./data.js").Data} data
 * @param {import("./timeline.js").Timeline} timeline
 */
export function showOverview(data, timeline) {
  const { sources, source_count, version } = data.overview;
  const others = source_count > 1 ? ` and ${counted(source_count - 1, "other file")}` : "";
  const title = (sources[0]?.name ?? "") + others;
  document.title = `${title} – etch report`;
  byId("title").textContent = title;
  byId("overview").append(
    ...warningsOf(data.overview).map((warning) => element("p", "warning", warning)),
    ...openStacksOf(data, timeline),
    tiles(figuresOf(data)),
  );
  const names = sources.map(({ name, format, state }) => `${name} (${format}, ${state})`);
  const rest = source_count > sources.length ? " and others" : "";
  byId("footer").textContent = `Written by etch ${version} from ${names.join(", ")}${rest}.`;
}
