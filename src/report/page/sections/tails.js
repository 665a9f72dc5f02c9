// The names with the worst tails, and what `etch explain` says of each.
import { addSetting, remember } from "../common/address.js";
import { barList } from "../common/chart.js";
import { button, byId, clipped, element, figureTable, hideSection } from "../common/dom.js";
import { linkButton, note } from "../common/dom.js";
import { counted, formatCount, formatDuration, formatShare } from "../common/format.js";
import { sumOf } from "../common/numbers.js";
import { queryOfValue } from "../timeline/query.js";

/**
 * @typedef {import("../data.js").Tail} Tail
 * @typedef {import("../data.js").Cause} Cause
 * @typedef {import("../data.js").SpanPlace} SpanPlace
 * @typedef {import("../timeline/timeline.js").Timeline} Timeline
 */

const RELIABLE_SLOW_COUNT = 5;
const LEAST_SHARE_SHOWN = 0.005;
const LEAST_FUNCTION_SHARE = 0.03;
const LEAST_UNEXPLAINED_SHARE = 0.25;
const LEAST_LINKED_SHARE = 0.1;
const MAX_TAIL_FACTS = 5;

/** @param {Tail} tail */
function leadOf({ name, count, slow_count, slow_ns, median_ns, fired }) {
  const isOne = slow_count === 1;
  const subject = fired
    ? [
        `The ${isOne ? "" : formatCount(slow_count)} `,
        element("b", "", name),
        " that set off the trigger",
      ]
    : [
        `The slowest ${isOne ? "" : formatCount(slow_count)} of ${formatCount(count)} `,
        element("b", "", name),
        " spans",
      ];
  return element(
    "p",
    "lead",
    ...subject,
    " took ",
    element("b", "", formatDuration(slow_ns)),
    `${isOne ? "" : " on average"}. The median is ${formatDuration(median_ns)}.`,
  );
}

/**
 * Leads to the longest wait from a span of one name to a span of another, if that is on the timeline.
 * Some formats tie a link to the start of its source, and then the words say so.
 * @param {Timeline} timeline
 * @param {{from: string, to: string}} names
 * @param {string} text
 */
function waitLink(timeline, { from, to }, text) {
  const { items } = timeline.scene;
  const link = items.longestLink(from, to);
  if (!link) {
    return text;
  }
  const origin = link.fromNs === items.startNs[link.from] ? ` (from the start of ${from})` : "";
  const show = linkButton(() => timeline.reveal(link.to, link.from), text);
  return element("span", "", show, element("span", "quiet", origin));
}

/**
 * What must be read before the causes.
 * @param {Timeline} timeline
 * @param {Tail} tail
 */
function remarksOf(timeline, tail) {
  const { name, has_tail, humps, wait_before: wait, oldest_open_ns, worst, fired } = tail;
  /** @type {import("../common/dom.js").Child[][]} */
  const remarks = [];
  if (wait?.is_worse) {
    const waited = `the longest 1% waited ${formatDuration(wait.slow_ns)} after ${wait.from}`;
    remarks.push([
      "The wait before they start has the worse tail: ",
      waitLink(timeline, { from: wait.from, to: name }, waited),
      wait.behind ? `, mostly behind ${wait.behind}.` : ".",
    ]);
  }
  if (humps.length) {
    const words = humps.map(
      ({ share, median_ns }) => `${formatShare(share)} take about ${formatDuration(median_ns)}`,
    );
    remarks.push([`The durations have two humps: ${words.join(", and ")}.`]);
  }
  if (!fired && (oldest_open_ns ?? 0) > (worst.at(0)?.duration_ns ?? 0)) {
    const age = formatDuration(oldest_open_ns);
    remarks.push([`One had been open for ${age} when the trace ended, and is not counted.`]);
  }
  if (!has_tail) {
    remarks.push(["There is no tail to speak of: the slowest are hardly slower than the rest."]);
  }
  return remarks.map((remark) => element("p", "", ...remark));
}

/**
 * What limits the explanation.
 * @param {Tail} tail
 */
function caveatsOf(tail) {
  const { count, slow_count, examined, share_error, incomplete, fired, context, causes } = tail;
  const points = Math.max(2, Math.ceil(100 * (share_error ?? 0)));
  const ownShare = sumOf(causes, ({ kind, share }) =>
    kind === "span" || kind === "self" ? share : 0,
  );
  const caveats = [
    slow_count < RELIABLE_SLOW_COUNT && !fired
      ? `With only ${counted(slow_count, "slow span")}, this may be chance.`
      : "",
    context === "none" && ownShare >= LEAST_UNEXPLAINED_SHARE
      ? "With no thread states, a wait for a CPU, a lock or I/O cannot be told from work."
      : "",
    examined < count
      ? `The first line and the worst are exact. The rest is from a sample of ` +
        `${counted(examined, "span")}, so a share may be off by about ${points} points.`
      : "",
    incomplete && !fired ? `Left out: ${formatCount(incomplete)} that never ended.` : "",
  ].filter(Boolean);
  return caveats.length ? [note(caveats.join(" "))] : [];
}

/**
 * Shows a span of another thread, together with a slow span that it held up.
 * @param {Timeline} timeline
 * @param {Tail} tail
 * @param {SpanPlace} example
 */
function showExample(timeline, tail, example) {
  const { items } = timeline.scene;
  const endNs = example.start_ns + (example.duration_ns ?? Infinity);
  const slow = tail.worst.find(
    ({ start_ns, duration_ns }) =>
      start_ns <= endNs && start_ns + (duration_ns ?? 0) >= example.start_ns,
  );
  const origin =
    slow &&
    items.exactly(slow.start_ns, slow.duration_ns).find((item) => items.name(item) === tail.name);
  const isWanted = (/** @type {number} */ item) => {
    const { content, group } = items.laneOf(item);
    return (
      content === "spans" && (group.kind === "async" || items.trackTitle(item) === example.track)
    );
  };
  timeline.show(example, isWanted, origin);
}

/** @param {{file: ?string, line: ?number}} place */
function locationMark({ file, line }) {
  return element("span", "quiet", file ? ` ${file}${line ? `:${line}` : ""}` : "");
}

/**
 * A cause, and under it the sampled functions that had its time.
 * @param {Timeline} timeline
 * @param {Tail} tail
 * @param {Cause} cause
 * @returns {import("../common/chart.js").Bar[]}
 */
function barsOfCause(timeline, tail, cause) {
  const { kind, label, example, extra_ns, share } = cause;
  const words = example ? linkButton(() => showExample(timeline, tail, example), label) : label;
  const functions = (cause.functions ?? []).filter((each) => each.share >= LEAST_FUNCTION_SHARE);
  return [
    {
      label: element("span", "", words, locationMark(cause)),
      share,
      figure: formatDuration(extra_ns),
      className: kind,
    },
    ...functions.map((each) => {
      const path = [...each.callers.slice(0, 1), each.name].join(" > ");
      return {
        label: element("span", "inner", path, locationMark(each)),
        share: each.share,
        figure: formatDuration(each.extra_ns),
        className: "function",
      };
    }),
  ];
}

/**
 * @param {Timeline} timeline
 * @param {Tail} tail
 */
function causeBars(timeline, tail) {
  const causes = tail.causes.filter(({ share }) => Math.abs(share ?? 0) >= LEAST_SHARE_SHOWN);
  const bars = causes.flatMap((cause) => barsOfCause(timeline, tail, cause));
  const share = causes.reduce((rest, cause) => rest - (cause.share ?? 0), 1);
  if (Math.abs(share) >= LEAST_SHARE_SHOWN) {
    const figure = formatDuration(share * tail.extra_ns);
    bars.push({ label: "(everything else)", share, figure, className: "rest" });
  }
  const title = element("h4", "", `Where the extra ${formatDuration(tail.extra_ns)} went`);
  return causes.length ? [element("div", "", title, barList(bars))] : [];
}

/**
 * @param {Timeline} timeline
 * @param {Tail} tail
 */
function evidenceOf(timeline, tail) {
  const { items } = timeline.scene;
  const worst = tail.worst.map((span) => {
    const show = () => timeline.show(span, (item) => items.name(item) === tail.name);
    const duration = linkButton(show, formatDuration(span.duration_ns));
    return [span.track, formatDuration(span.start_ns), duration];
  });
  const values = tail.args.map(({ key, relation, span, slow_share, typical_share }, index) => {
    const query = queryOfValue(key, relation, items.strings[tail.arg_texts[index]]);
    const where = element("span", "quiet", span ? ` on ${span}` : "");
    const words = element(
      "span",
      "",
      linkButton(() => timeline.find(query), query),
      where,
    );
    return [words, formatShare(slow_share), formatShare(typical_share)];
  });
  const meanwhile = tail.meanwhile.map(({ name, thread, example, slow_share, typical_share }) => {
    const span = example ? linkButton(() => showExample(timeline, tail, example), name) : name;
    const words = element("span", "", span, element("span", "quiet", ` on ${thread}`));
    return [words, formatShare(slow_share), formatShare(typical_share)];
  });
  const isCommon = (/** @type {Tail["waits"][number]} */ { slow_count }) =>
    tail.examined < tail.count || slow_count >= LEAST_LINKED_SHARE * tail.slow_count;
  const waits = tail.waits
    .filter(isCommon)
    .map(({ from, to, slow_ns, typical_ns }) => [
      waitLink(timeline, { from, to }, `${from} → ${to}`),
      formatDuration(slow_ns),
      formatDuration(typical_ns),
    ]);
  /** @type {(title: string, rows: import("../common/dom.js").Child[][]) => HTMLElement[]} */
  const comparison = (title, rows) =>
    figureTable([title, "slow", "typical"], rows.slice(0, MAX_TAIL_FACTS));
  return element(
    "div",
    "findings",
    ...causeBars(timeline, tail),
    ...figureTable(["The worst; click to see one", "start", "duration"], worst),
    ...comparison("Values that mark the slow ones", values),
    ...comparison("Meanwhile, on other threads", meanwhile),
    ...comparison("Mean wait across links", waits),
  );
}

/**
 * @param {import("../data.js").Data} data
 * @param {Timeline} timeline
 */
export function showTails({ tails }, timeline) {
  if (!tails.length) {
    hideSection("tails");
    return;
  }
  const explanation = element("div");
  explanation.id = "explanation";
  let chosen = tails[0];
  const choices = tails.map((tail) => {
    const lost = element("span", "number", formatDuration(tail.extra_ns * tail.slow_count));
    const onClick = () => {
      choose(tail.name);
      remember("tails");
    };
    return button("", onClick, clipped(tail.name), lost);
  });

  /** @param {string} name */
  function choose(name) {
    chosen = tails.find((tail) => tail.name === name) ?? tails[0];
    choices.forEach((choice, index) => (choice.ariaPressed = String(tails[index] === chosen)));
    explanation.replaceChildren(
      leadOf(chosen),
      ...remarksOf(timeline, chosen),
      evidenceOf(timeline, chosen),
      ...caveatsOf(chosen),
    );
  }

  const titles = ["Name", "Time lost in the slowest"].map((title) => element("span", "", title));
  const list = element("div", "tail-list", element("h4", "", ...titles), ...choices);
  byId("tails").append(element("div", "card flush tails", list, explanation));
  choose("");
  addSetting("slow", () => (chosen === tails[0] ? "" : chosen.name), choose);
}
