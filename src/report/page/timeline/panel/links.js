// The links of the selected span, in its panel.
import { element, linkButton, titledFacts } from "../../common/dom.js";
import { formatDuration } from "../../common/format.js";

const MAX_LISTED_LINKS = 50;

/**
 * Many formats tie a link to the start of its source, for lack of anything better. Time since then
 * is no wait while the source still runs, so the words always say what they count from.
 * @param {import("../items.js").Items} items
 * @param {import("../items.js").Link} link
 * @param {number} selected one of its ends
 */
function describeWait(items, { from, to, fromNs, toNs }, selected) {
  const [source, target] = from === selected ? ["this span", "it"] : ["it", "this span"];
  const arrived = `${target} ${toNs > items.startNs[to] ? "received the link" : "began"}`;
  const wait = formatDuration(toNs - fromNs);
  if (fromNs > items.startNs[from]) {
    return `received ${wait} after it was sent`;
  }
  if (toNs >= items.endNs[from]) {
    return `${arrived} ${formatDuration(toNs - items.endNs[from])} after ${source} ended`;
  }
  return `${arrived} while ${source} was still running, ${wait} after its start`;
}

/**
 * The span that took most of a link's wait on the thread that it leads to, if one took half or more.
 * @param {import("../items.js").Items} items
 * @param {import("../items.js").Link} link
 */
function spanAhead(items, { from, to, fromNs: madeNs }) {
  const fromNs = madeNs > items.startNs[from] ? madeNs : items.endNs[from];
  const own = items.laneOf(to);
  const toNs = items.startNs[to];
  if (own.group.track === null || own.group.kind === "async" || toNs <= fromNs) {
    return undefined;
  }
  const timeOf = (/** @type {number} */ item) => items.timeWithin(item, fromNs, toNs);
  return own.group.lanes
    .filter(({ content, first }) => content === "spans" && first <= own.first)
    .flatMap((lane) => items.overlapping(lane, fromNs, toNs))
    .filter((item) => item !== from && items.isFinished(item) && items.endNs[item] <= toNs)
    .find((item) => timeOf(item) >= (toNs - fromNs) / 2);
}

/**
 * @param {import("../timeline.js").Timeline} timeline
 * @param {number} item
 */
export function linkFacts(timeline, item) {
  const { items, links } = timeline.scene;
  return titledFacts(
    links.length > MAX_LISTED_LINKS ? `The first ${MAX_LISTED_LINKS} links` : "Links",
    links.slice(0, MAX_LISTED_LINKS).map((link) => {
      const other = link.from === item ? link.to : link.from;
      const name = linkButton(() => timeline.reveal(other, item), items.name(other));
      const wait = element("div", "quiet", describeWait(items, link, item));
      const ahead = spanAhead(items, link);
      if (ahead !== undefined) {
        const show = linkButton(() => timeline.reveal(ahead, item), items.name(ahead));
        wait.append(", queued behind ", show);
      }
      const words = element("div", "", name, ` on ${items.trackTitle(other)}`, wait);
      return [link.from === item ? "Leads to" : "Caused by", words];
    }),
  );
}
