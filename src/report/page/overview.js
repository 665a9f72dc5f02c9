// The top of the page: what was lost or is doubtful, and then the trace's size.
import { byId, element, tiles } from "./dom.js";
import { counted, formatCount, formatDuration, formatWindow } from "./format.js";

/** @param {import("./data.js").Overview} overview */
function warningsOf(overview) {
  const warnings = overview.warnings.map(({ message, more }) =>
    more ? `${message} (and ${formatCount(more)} more like it)` : message,
  );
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

/** @param {import("./data.js").Data} data */
export function showOverview(data) {
  const { sources, source_count, version } = data.overview;
  const others = source_count > 1 ? ` and ${counted(source_count - 1, "other file")}` : "";
  const title = (sources[0]?.name ?? "") + others;
  document.title = `${title} – etch report`;
  byId("title").textContent = title;
  byId("overview").append(
    ...warningsOf(data.overview).map((warning) => element("p", "warning", warning)),
    tiles(figuresOf(data)),
  );
  const names = sources.map(({ name, format, state }) => `${name} (${format}, ${state})`);
  const rest = source_count > sources.length ? " and others" : "";
  byId("footer").textContent = `Written by etch ${version} from ${names.join(", ")}${rest}.`;
}
