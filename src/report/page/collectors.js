// The figures and charts of one garbage collector at a time.
import { barList, bytesAxis, lineChart, linearAxis, logTimeAxis, timeAxis } from "./chart.js";
import { byId, element, hideSection, note, picker, tiles } from "./dom.js";
import { counted, formatBytes, formatCount, formatDuration, formatShare } from "./format.js";

/**
 * @typedef {import("./data.js").Collector} Collector
 * @typedef {import("./data.js").Series} Series
 * @typedef {import("./chart.js").Axis} Axis
 */

const MAX_PHASE_BARS = 8;

/** @param {Series} series */
function highestOf({ points }) {
  return Math.max(1, ...points.filter((_, index) => index % 2));
}

/** @param {Series} series */
function thinningNote({ points, count }) {
  const shown = points.length / 2;
  const text = `${formatCount(shown)} of ${formatCount(count)} are drawn, extremes included.`;
  return shown < count ? [note(text)] : [];
}

/**
 * @param {Collector} collector
 * @param {Axis} time
 * @param {import("./timeline.js").Timeline} timeline
 */
function pauseChart({ pause_series: series }, time, timeline) {
  if (!series.count) {
    return [note("The trace shows no pauses.")];
  }
  const chart = lineChart(time, timeAxis("pause", 0, 1.05 * highestOf(series)), [
    {
      points: series.points,
      form: "stems",
      className: "gc",
      describe: (startNs, ns) => [`Pause of ${formatDuration(ns)}`, `at ${time.label(startNs)}`],
      onClick: (startNs, ns) => timeline.showPause(startNs, ns),
    },
  ]);
  return [chart, note("Click a pause to see it on the timeline."), ...thinningNote(series)];
}

/**
 * @param {Collector} collector
 * @param {Axis} time
 */
function heapChart({ heap_before_series: before, heap_after_series: after }, time) {
  if (!before.count && !after.count) {
    return [note("The trace does not give the heap's size.")];
  }
  /** @type {(series: Series, when: string, className: string) => import("./chart.js").Plot} */
  const plot = ({ points }, when, className) => ({
    points,
    form: "line",
    className,
    describe: (ns, bytes) => [`${formatBytes(bytes)} ${when} collecting`, `at ${time.label(ns)}`],
  });
  const size = bytesAxis("heap", Math.max(highestOf(before), highestOf(after)));
  return [
    lineChart(time, size, [plot(before, "before", "faint"), plot(after, "after", "")]),
    note("Dashed: before each cycle. Solid: after it."),
    ...thinningNote(after),
  ];
}

/** @param {Collector} collector */
function phaseChart({ phases }) {
  const sumOf = (/** @type {Collector["phases"]} */ some) =>
    some.reduce((sum, phase) => sum + phase.self_ns, 0);
  const totalNs = sumOf(phases);
  if (!totalNs) {
    return [note("The trace names no phases.")];
  }
  const rows = phases.slice(0, MAX_PHASE_BARS);
  const rest = phases.slice(MAX_PHASE_BARS);
  if (rest.length) {
    rows.push({ name: `(${counted(rest.length, "other")})`, work: "", self_ns: sumOf(rest) });
  }
  const bars = rows.map(({ name, self_ns }, index) => ({
    label: name,
    share: self_ns / totalNs,
    figure: formatDuration(self_ns),
    className: index < MAX_PHASE_BARS ? "" : "rest",
  }));
  return [barList(bars), note("Summed over threads, without the phases inside each.")];
}

/** @param {Collector} collector */
function utilisationChart({ mmu }) {
  const points = (mmu ?? []).flatMap(({ window_ns, value }) =>
    value === null ? [] : [window_ns, value],
  );
  if (!points.length) {
    return [note("The trace does not say when the pauses fell.")];
  }
  const chart = lineChart(
    logTimeAxis("window", points[0], points[points.length - 2]),
    linearAxis("not paused", 0, 1, 0.25, formatShare),
    [
      {
        points,
        form: "line",
        className: "",
        describe: (ns, share) => [formatShare(share), `of the worst ${formatDuration(ns)}`],
      },
    ],
  );
  return [chart, note("The share that the program had of the worst window of each length.")];
}

/** @param {Collector} collector */
function collectorTiles({ cycles, forced_cycles, pauses, ...collector }) {
  const rate = collector.allocation_bytes_per_s;
  return tiles([
    [
      forced_cycles ? `Cycles (${formatCount(forced_cycles)} forced)` : "Cycles",
      formatCount(cycles),
    ],
    ["Pauses", formatCount(pauses.count)],
    ["Time paused", formatDuration(pauses.total_ns)],
    ["Share paused", formatShare(collector.paused_share)],
    ["Pause p50", formatDuration(pauses.p50_ns)],
    ["Pause p99", formatDuration(pauses.p99_ns)],
    ["Freed", formatBytes(collector.freed_bytes)],
    ["Allocation", formatBytes(rate) + (rate === null ? "" : "/s")],
  ]);
}

/** @param {Collector} collector */
function collectorTitle({ name, thread, pid }) {
  return [name, thread, pid === null ? null : `pid ${pid}`].filter(Boolean).join(", ");
}

/**
 * @param {import("./data.js").Data} data
 * @param {import("./timeline.js").Timeline} timeline
 */
export function showCollectors({ collectors, overview }, timeline) {
  if (!collectors.rows.length) {
    hideSection("collectors");
    return;
  }
  const body = element("div");

  /** @param {number} index */
  function choose(index) {
    const collector = collectors.rows[index];
    const time = timeAxis("time in the trace", overview.from_ns, overview.to_ns);
    if (collector.is_untimed) {
      Object.assign(time, {
        title: "in order (the log has no clock)",
        ticks: [],
        label: () => "?",
      });
    }
    const cards = Object.entries({
      "Pauses over time": pauseChart(collector, time, timeline),
      Heap: heapChart(collector, time),
      "Time by phase": phaseChart(collector),
      "Minimum mutator utilisation (MMU)": utilisationChart(collector),
    }).map(([title, parts]) => element("div", "card", element("h3", "", title), ...parts));
    body.replaceChildren(collectorTiles(collector), element("div", "charts", ...cards));
    if (collector.is_sampled) {
      body.prepend(note("The log shows only some collections, so the totals are too low."));
    }
  }

  const titles = collectors.rows.map(collectorTitle);
  const section = byId("collectors");
  section.firstElementChild?.append(
    titles.length > 1 ? picker("Collector", titles, choose) : element("span", "quiet", titles[0]),
  );
  section.append(body);
  if (collectors.omitted) {
    section.append(note(`Left out: ${counted(collectors.omitted, "collector")} that paused less.`));
  }
  choose(0);
}
