// What the URL holds of the timeline.
import { addSetting, parseNumbers } from "../common/address.js";

/**
 * @typedef {import("./timeline.js").Timeline} Timeline
 * @typedef {import("./rows.js").Row} Row
 */

/** @param {Timeline} timeline */
function addRowSettings(timeline) {
  const { rows } = timeline.scene;
  const numbers = new Map(rows.all.map((row, index) => [row, index]));
  const numbersOf = (/** @type {Row[]} */ some) => some.map((row) => numbers.get(row)).join();
  const rowsIn = (/** @type {string} */ text) =>
    new Set(parseNumbers(text).flatMap((index) => rows.all[index] ?? []));
  const opensAtFirst = (/** @type {Row} */ row) => !row.heading;
  addSetting(
    "pin",
    () => numbersOf(rows.pinned),
    (text) => {
      rows.pinned = [...rowsIn(text)].filter(({ heading }) => heading);
      timeline.linkPin = undefined;
      timeline.filterTracks(rows.filter);
    },
  );
  addSetting(
    "fold",
    () => numbersOf(rows.all.filter((row) => row.isOpen !== opensAtFirst(row))),
    (text) => {
      const toggled = rowsIn(text);
      rows.all.forEach((row) => (row.isOpen = opensAtFirst(row) !== toggled.has(row)));
      timeline.layOut();
    },
  );
  addSetting(
    "tracks",
    () => rows.filter,
    (text) => timeline.filterTracks(text),
  );
  addSetting(
    "scroll",
    () => String(Math.round(timeline.scroller.scrollTop) || ""),
    (text) => (timeline.scroller.scrollTop = parseNumbers(text)[0] ?? 0),
  );
}

/** @param {Timeline} timeline */
export function addTimelineSettings(timeline) {
  const { scene, search } = timeline;
  const { view, items } = scene;
  const formatPair = (/** @type {number[]} */ pair) => pair.map(Math.round).join();
  const parsePair = (/** @type {string} */ text) => {
    const pair = parseNumbers(text);
    return pair.length === 2 && pair[0] < pair[1] ? pair : null;
  };
  const viewText = () => formatPair([view.fromNs, view.toNs]);
  const homeText = viewText();
  addSetting(
    "view",
    () => (viewText() === homeText ? "" : viewText()),
    (text) => {
      const [fromNs, toNs] = parsePair(text) ?? scene.home;
      view.show(fromNs, toNs);
      timeline.redraw();
    },
  );
  addRowSettings(timeline);
  addSetting(
    "search",
    () => search.box.value,
    (text) => search.set(text),
  );
  addSetting(
    "range",
    () => formatPair(scene.range ?? []),
    (text) => timeline.setRange(parsePair(text)),
  );
  // The start is a check: in a report that was made again, the number may be another item's.
  addSetting(
    "select",
    () => (scene.selected === null ? "" : `${scene.selected},${items.startNs[scene.selected]}`),
    (text) => {
      const [item, startNs] = parseNumbers(text);
      const exists = startNs !== undefined && items.startNs[item] === startNs;
      timeline.select(exists ? item : null);
      // A colleague's window may be smaller than the one in which the link was made.
      if (exists && !history.state && scene.rows.yOf(items.laneOf(item)) !== null) {
        timeline.scrollTo(item);
      }
    },
  );
}
