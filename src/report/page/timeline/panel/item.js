// The panel of the selected item.
import { closeButton, element, linkButton, titledFacts } from "../../common/dom.js";
import { counted, formatDuration, formatExactTime } from "../../common/format.js";
import { formatWindow } from "../../common/format.js";
import { queryOfValue } from "../query.js";
import { delayFacts } from "./delays.js";
import { linkFacts } from "./links.js";
import { pauseFacts, pauseOfItem } from "./pause.js";
import { stateFacts } from "./state.js";
import { timesOfItem, titleOfItem } from "./words.js";

/**
 * @typedef {import("../timeline.js").Timeline} Timeline
 * @typedef {import("../scene.js").Scene} Scene
 * @typedef {[import("../../common/dom.js").Child, import("../../common/dom.js").Child]} Fact
 */

/**
 * @param {Scene} scene
 * @param {number} item
 */
function tableRowOf({ data, items }, item) {
  const { group, content } = items.laneOf(item);
  const isAsync = group.kind === "async";
  const isOwn = (/** @type {import("../../data.js").TableRow} */ { name, category, async }) =>
    name === items.nameText(item) && category === items.categoryText(item) && async === isAsync;
  return content === "spans" && !items.isBlock(item) ? data.table.rows.find(isOwn) : undefined;
}

/**
 * @param {Scene} scene
 * @param {number} item
 */
function timeAndPlaceFacts(scene, item) {
  const { items } = scene;
  const row = tableRowOf(scene, item);
  const times = timesOfItem(items, item);
  if (row && row.count > 1) {
    const spread = `p50 ${formatDuration(row.p50_ns)}, p99 ${formatDuration(row.p99_ns)}`;
    times.push([`All ${counted(row.count, "span")}`, spread]);
  }
  const category = items.isBlock(item) ? [] : [items.categoryText(item), row?.description];
  /** @type {Fact[]} */
  const place = [
    ["On", items.trackTitle(item)],
    ["Start", formatExactTime(items.startNs[item])],
    ["Category", category.flatMap((text) => (text ? items.strings[text] : [])).join(": ")],
    ["Source", items.strings[row?.location ?? 0]],
  ];
  const known = place.filter(([, text]) => text);
  return [...titledFacts("Time", times), ...titledFacts("Place", known)];
}

/**
 * @param {Timeline} timeline
 * @param {number} item
 */
function valueFacts(timeline, item) {
  return titledFacts(
    "Values",
    timeline.scene.items.valuesOf(item).map(([key, value]) => {
      const find = linkButton(() => timeline.search.set(queryOfValue(key, "=", value)), key);
      find.classList.add("quiet");
      find.title = "Find the spans with this value";
      return [find, value];
    }),
  );
}

/**
 * @param {Timeline} timeline
 * @param {number} item
 */
export function itemPanel(timeline, item) {
  const { scene } = timeline;
  const { items } = scene;
  const startNs = items.startNs[item];
  const window = element(
    "code",
    "",
    formatWindow(startNs, Math.max(items.endNs[item], startNs + 1)),
  );
  window.title = "The options that cut it out";
  const close = closeButton("Close the details", () => timeline.select(null));
  const pause = pauseOfItem(scene, item);
  const isPlainSpan =
    items.laneOf(item).content === "spans" && !items.isBlock(item) && pause === null;
  const columns = [
    ...timeAndPlaceFacts(scene, item),
    ...(pause === null ? [] : pauseFacts(timeline, pause)),
    ...stateFacts(timeline, item),
    ...(isPlainSpan ? delayFacts(timeline, item) : []),
    ...valueFacts(timeline, item),
    ...linkFacts(timeline, item),
  ];
  return [
    element("div", "heading", element("h3", "", titleOfItem(items, item)), window, close),
    element("div", "columns", ...columns),
  ];
}
