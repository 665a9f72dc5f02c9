// The figures and charts of one garbage collector at a time.
import { addSetting, parseNumbers, remember } from "../common/address.js";
import { barList, bytesAxis, lineChart, linearAxis, logTimeAxis } from "../common/chart.js";
import { timeAxis } from "../common/chart.js";
import { byId, element, figureTable, hideSection, linkButton, note } from "../common/dom.js";
import { picker, tiles } from "../common/dom.js";
import { counted, formatBytes, formatCount, formatDuration } from "../common/format.js";
import { formatShare } from "../common/format.js";
import { sumOf } from "../common/numbers.js";

/**
 * @typedef {import("../data.js").Collector} Collector
 * @typedef {import("../data.js").Series} Series
 * @typedef {import("../common/chart.js").Axis} Axis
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
 * @param {import("../timeline/timeline.js").Timeline} timeline
 * @param {number} startNs
 * @param {number} durationNs
 */
function showPause(timeline, startNs, durationNs) {
  const isPause = (/** @type {number} */ item) =>
    timeline.scene.items.laneOf(item).content === "pauses";
  timeline.show({ start_ns: startNs, duration_ns: durationNs }, isPause);
}

/**
 * @param {Collector} collector
 * @param {import("../timeline/timeline.js").Timeline} timeline
 */
function longestPauses({ longest_pauses, is_untimed }, timeline) {
  const lines = longest_pauses.map(({ kind, cause, forced, cycle, start_ns, duration_ns }) => {
    const duration = formatDuration(duration_ns);
    return [
      [kind, cause, forced ? "forced" : ""].filter(Boolean).join(", ") || "pause",
      cycle === null ? formatCount(null) : String(cycle),
      formatDuration(is_untimed ? null : start_ns),
      start_ns === null
        ? duration
        : linkButton(() => showPause(timeline, start_ns, duration_ns), duration),
    ];
  });
  return figureTable(
    ["The longest pauses, with their causes", "cycle", "start", "duration"],
    lines,
  );
}

/**
 * @param {Collector} collector
 * @param {Axis} time
 * @param {import("../timeline/timeline.js").Timeline} timeline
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
      onClick: (startNs, ns) => showPause(timeline, startNs, ns),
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
  /** @type {(series: Series, when: string, className: string) => import("../common/chart.js").Plot} */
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
  const timeOf = (/** @type {Collector["phases"]} */ some) => sumOf(some, ({ self_ns }) => self_ns);
  const totalNs = timeOf(phases);
  if (!totalNs) {
    return [note("The trace names no phases.")];
  }
  const rows = phases.slice(0, MAX_PHASE_BARS);
  const rest = phases.slice(MAX_PHASE_BARS);
  if (rest.length) {
    rows.push({ name: `(${counted(rest.length, "other")})`, work: "", self_ns: timeOf(rest) });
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
    linearAxis("left to the program", 0, 1, 0.25, formatShare),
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
  /** @type {(label: string, ns: ?number) => [string, string][]} */
  const ifAny = (label, ns) => (ns ? [[label, formatDuration(ns)]] : []);
  return tiles([
    ["Cost to the program", formatShare(collector.cost_share)],
    [
      forced_cycles ? `Cycles (${formatCount(forced_cycles)} forced)` : "Cycles",
      formatCount(cycles),
    ],
    ["Pauses", formatCount(pauses.count)],
    ["Time paused", formatDuration(pauses.total_ns)],
    ...ifAny("Stalls", collector.stall_ns),
    ...ifAny("Reaching safepoints", collector.safepoint_ns),
    ...ifAny("Incremental work", collector.incremental_ns),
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
 * @param {Collector} collector
 * @param {import("../timeline/timeline.js").Timeline} timeline
 */
function verdictCard(collector, timeline) {
  const sentences = collector.verdict.map(({ text }, index) =>
    element("p", index ? "" : "lead", text),
  );
  const verdict = element("div", "", ...sentences);
  verdict.id = "verdict";
  return element("div", "card findings verdict", verdict, ...longestPauses(collector, timeline));
}

/**
 * @param {import("../data.js").Data} data
 * @param {import("../timeline/timeline.js").Timeline} timeline
 */
export function showCollectors({ collectors, overview, tails }, timeline) {
  if (!collectors.rows.length) {
    hideSection("collectors");
    return;
  }
  const body = element("div");
  const titles = collectors.rows.map(collectorTitle);
  const chooser = picker("Collector", titles, (index) => {
    choose(index);
    remember("collectors");
  });

  /** @param {number} index */
  function choose(index) {
    const collector = collectors.rows[index] ?? collectors.rows[0];
    chooser.selectedIndex = collectors.rows.indexOf(collector);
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
    body.replaceChildren(
      verdictCard(collector, timeline),
      collectorTiles(collector),
      element("div", "charts", ...cards),
    );
    if (collector.is_sampled) {
      body.prepend(note("The log shows only some collections, so the totals are too low."));
    }
  }

  const section = byId("collectors");
  section.firstElementChild?.append(
    titles.length > 1 ? chooser : element("span", "quiet", titles[0]),
  );
  section.append(body);
  if (collectors.omitted) {
    section.append(note(`Left out: ${counted(collectors.omitted, "collector")} that paused less.`));
  }
  choose(0);
  addSetting(
    "collector",
    () => String(chooser.selectedIndex || ""),
    (text) => choose(parseNumbers(text)[0]),
  );
  // With nothing else to explain, as in a GC log, the collector's verdict leads.
  if (!tails.length) {
    byId("overview").after(section);
    document
      .querySelector("nav")
      ?.prepend(document.querySelector('nav a[href="#collectors"]') ?? "");
  }
}
