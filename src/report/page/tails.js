// The names with the worst tails, and what `etch explain` says of each.
import { barList } from "./chart.js";
import { button, byId, clipped, element, hideSection, note } from "./dom.js";
import { counted, formatCount, formatDuration, formatShare } from "./format.js";

/** @typedef {import("./data.js").Tail} Tail */

const RELIABLE_SLOW_COUNT = 5;
const LEAST_SHARE_SHOWN = 0.005;
const MAX_TAIL_FACTS = 5;

/** @param {Tail} tail */
function leadOf({ name, count, slow_count, slow_ns, typical_ns }) {
  const slowCount = slow_count === 1 ? "" : ` ${formatCount(slow_count)}`;
  return element(
    "p",
    "lead",
    `The slowest${slowCount} of ${formatCount(count)} `,
    element("b", "", name),
    " spans took ",
    element("b", "", formatDuration(slow_ns)),
    `${slow_count === 1 ? "" : " on average"}, and typical ones ${formatDuration(typical_ns)}.`,
  );
}

/**
 * A small table under its titles, or nothing if it has no rows.
 * @param {[string, string, string]} titles
 * @param {[label: string, first: string, second: string | Node][]} rows
 */
function evidenceTable([title, ...figureTitles], rows) {
  const cells = rows
    .slice(0, MAX_TAIL_FACTS)
    .flatMap(([label, ...figures]) => [
      clipped(label),
      ...figures.map((figure) => element("span", "number", figure)),
    ]);
  const headings = figureTitles.map((text) => element("h4", "number", text));
  return rows.length
    ? [element("div", "evidence", element("h4", "", title), ...headings, ...cells)]
    : [];
}

/** @param {Tail} tail */
function causeBars(tail) {
  const causes = tail.causes.filter(({ share }) => Math.abs(share) >= LEAST_SHARE_SHOWN);
  const restShare = causes.reduce((rest, { share }) => rest - share, 1);
  if (Math.abs(restShare) >= LEAST_SHARE_SHOWN) {
    const extra_ns = restShare * tail.extra_ns;
    causes.push({ kind: "rest", label: "(everything else)", extra_ns, share: restShare });
  }
  return barList(
    causes.map(({ kind, label, extra_ns, share }) => ({
      label,
      share,
      figure: formatDuration(extra_ns),
      className: kind,
    })),
  );
}

/**
 * @param {Tail} tail
 * @param {import("./timeline.js").Timeline} timeline
 */
function evidenceOf(tail, timeline) {
  const causes = element(
    "div",
    "",
    element("h4", "", `Where the extra ${formatDuration(tail.extra_ns)} went`),
    causeBars(tail),
  );
  const worst = evidenceTable(
    ["The worst; click to see one", "start", "duration"],
    tail.worst.map(({ track, start_ns, duration_ns }) => {
      const show = () => timeline.showSpan(tail.name, start_ns, duration_ns);
      return [track, formatDuration(start_ns), button("link", show, formatDuration(duration_ns))];
    }),
  );
  const values = evidenceTable(
    ["Values that mark the slow ones", "slow", "typical"],
    tail.args.map(({ key, relation, value, slow_share, typical_share }) => [
      `${key} ${relation} ${value}`,
      formatShare(slow_share),
      formatShare(typical_share),
    ]),
  );
  const waits = evidenceTable(
    ["Mean wait across links", "slow", "typical"],
    tail.waits.map(({ from, to, slow_ns, typical_ns }) => [
      `${from} → ${to}`,
      formatDuration(slow_ns),
      formatDuration(typical_ns),
    ]),
  );
  return element("div", "findings", causes, ...worst, ...values, ...waits);
}

/**
 * @param {import("./data.js").Data} data
 * @param {import("./timeline.js").Timeline} timeline
 */
export function showTails({ tails }, timeline) {
  if (!tails.length) {
    hideSection("tails");
    return;
  }
  const explanation = element("div");
  explanation.id = "explanation";
  const choices = tails.map((tail, index) => {
    const lost = element("span", "number", formatDuration(tail.extra_ns * tail.slow_count));
    return button("", () => choose(index), clipped(tail.name), lost);
  });

  /** @param {number} chosen */
  function choose(chosen) {
    const tail = tails[chosen];
    choices.forEach((choice, index) => (choice.ariaPressed = String(index === chosen)));
    explanation.replaceChildren(leadOf(tail), evidenceOf(tail, timeline));
    if (tail.slow_count < RELIABLE_SLOW_COUNT) {
      explanation.append(
        note(`With only ${counted(tail.slow_count, "slow span")}, this may be chance.`),
      );
    }
  }

  const titles = ["Name", "Time lost in the slowest 1%"].map((title) => element("span", "", title));
  const list = element("div", "tail-list", element("h4", "", ...titles), ...choices);
  byId("tails").append(element("div", "card flush tails", list, explanation));
  choose(0);
}
