// The timeline from top to bottom: each process, with its pauses, threads and counters.
// Processes and deep groups can be folded. Heights are in CSS pixels.
import { bisect } from "./timeline_items.js";

/**
 * @typedef {import("./timeline_items.js").Group} Group
 * @typedef {import("./timeline_items.js").Lane} Lane
 *
 * @typedef {object} Row a process's heading, unless it has a group or a counter
 * @property {string} title
 * @property {Group} [group]
 * @property {import("./data.js").Counter} [counter]
 * @property {Row} [heading]
 * @property {Lane[]} pauses those that stop it
 * @property {number} foldedLanes how many lanes it shows unless it is open
 * @property {boolean} isOpen
 * @property {number} top
 * @property {number} height
 */

export const LANE_HEIGHT = 18;
export const ROW_PADDING = 3;
const HEADING_HEIGHT = 24;
const COUNTER_HEIGHT = 40;
const FOLDED_LANES = { gc: 1, thread: 10, fiber: 10, async: 3 };
const KIND_ORDER = ["gc", "thread", "fiber", "async"];

/**
 * @param {Partial<Row>} fields
 * @returns {Row}
 */
function makeRow(fields) {
  return { title: "", pauses: [], foldedLanes: 0, isOpen: false, top: 0, height: 0, ...fields };
}

/** @param {Row} row */
export function shownLanes({ group, isOpen, foldedLanes }) {
  return group?.lanes.slice(0, isOpen ? undefined : foldedLanes) ?? [];
}

/** @param {Row} row */
export function canFold({ group, counter, foldedLanes }) {
  return group ? group.lanes.length > foldedLanes : !counter;
}

/**
 * Busy threads come first, by powers of ten so that a pool's workers stay in order of name. Pauses
 * that stop one thread stand right above it.
 * @param {Group[]} groups of one process
 * @param {string[]} strings
 */
function orderGroups(groups, strings) {
  const names = new Intl.Collator("en", { numeric: true });
  const size = (/** @type {Group} */ group) => Math.floor(Math.log10(group.count));
  const tracks = new Set(groups.filter(({ kind }) => kind !== "gc").map(({ track }) => track));
  const local = groups.filter(
    ({ kind, track }) => kind === "gc" && track !== null && tracks.has(track),
  );
  return groups
    .filter((group) => !local.includes(group))
    .sort(
      (a, b) =>
        KIND_ORDER.indexOf(a.kind) - KIND_ORDER.indexOf(b.kind) ||
        size(b) - size(a) ||
        names.compare(strings[a.title], strings[b.title]),
    )
    .flatMap((group) => [
      ...local.filter(({ track }) => group.kind !== "gc" && track === group.track),
      group,
    ]);
}

/**
 * @param {Group} group
 * @param {Group[]} collectors its process's groups of pauses
 */
function pausesOf(group, collectors) {
  return collectors
    .filter(({ track }) => group.kind !== "gc" && (track === null || track === group.track))
    .flatMap(({ lanes }) => lanes);
}

export class Rows {
  /**
   * @param {import("./data.js").Data} data
   * @param {Group[]} groups
   */
  constructor({ counters, strings }, groups) {
    /** @type {Map<number, {groups: Group[], counters: import("./data.js").Counter[], count: number}>} */
    const processes = new Map();
    const processFor = (/** @type {number} */ title) => {
      const process = processes.get(title) ?? { groups: [], counters: [], count: 0 };
      processes.set(title, process);
      return process;
    };
    for (const group of groups.filter(({ lanes }) => lanes.length)) {
      processFor(group.process).groups.push(group);
      processFor(group.process).count += group.count;
    }
    for (const counter of counters.rows) {
      processFor(counter.process).counters.push(counter);
    }

    /** @type {Row[]} */
    this.all = [];
    for (const [title, process] of [...processes].sort(([, a], [, b]) => b.count - a.count)) {
      const heading = makeRow({ title: strings[title] || "no process", isOpen: true });
      const collectors = process.groups.filter(({ kind }) => kind === "gc");
      this.all.push(heading);
      for (const group of orderGroups(process.groups, strings)) {
        const pauses = pausesOf(group, collectors);
        const foldedLanes = FOLDED_LANES[group.kind];
        this.all.push(
          makeRow({ title: strings[group.title], heading, group, pauses, foldedLanes }),
        );
      }
      for (const counter of process.counters) {
        const name = `${strings[counter.name]} ${strings[counter.key]}`.trim();
        this.all.push(makeRow({ title: name, heading, counter }));
      }
    }
    this.ofGroup = new Map(this.all.map((row) => [row.group, row]));
    /** @type {Row[]} */
    this.shown = [];
    this.height = 0;
    this.layOut();
  }

  layOut() {
    this.shown = this.all.filter(({ heading }) => !heading || heading.isOpen);
    this.height = 0;
    for (const row of this.shown) {
      row.top = this.height;
      if (row.group) {
        row.height = shownLanes(row).length * LANE_HEIGHT + 2 * ROW_PADDING;
      } else {
        row.height = row.counter ? COUNTER_HEIGHT : HEADING_HEIGHT;
      }
      this.height += row.height;
    }
  }

  /**
   * @param {number} top
   * @param {number} bottom
   */
  between(top, bottom) {
    const { shown } = this;
    const first = bisect(0, shown.length, (i) => shown[i].top + shown[i].height > top);
    const end = bisect(first, shown.length, (i) => shown[i].top > bottom);
    return shown.slice(first, end);
  }

  /**
   * Null if the lane is folded away.
   * @param {Lane} lane
   */
  topOf(lane) {
    const row = this.ofGroup.get(lane.group);
    const index = row?.heading?.isOpen ? shownLanes(row).indexOf(lane) : -1;
    return row && index >= 0 ? row.top + ROW_PADDING + index * LANE_HEIGHT : null;
  }

  /** @param {Lane} lane */
  unfold(lane) {
    const row = this.ofGroup.get(lane.group);
    if (row?.heading) {
      row.heading.isOpen = true;
      row.isOpen ||= !shownLanes(row).includes(lane);
      this.layOut();
    }
  }
}
