// The timeline from top to bottom: each process, with its pauses, threads and counters.
// Processes and deep groups can be folded, and tracks filtered and pinned. Heights are in CSS pixels.
import { bisect } from "../common/numbers.js";
import { AXIS_HEIGHT } from "./view.js";

/**
 * @typedef {import("./items.js").Group} Group
 * @typedef {import("./items.js").Lane} Lane
 *
 * @typedef {object} Row a process's heading, unless it has a group or a counter
 * @property {string} title
 * @property {Group} [group]
 * @property {import("../data.js").Counter} [counter]
 * @property {Row} [heading]
 * @property {Lane[]} pauses those that stop it
 * @property {number} foldedLanes how many lanes of spans it shows unless it is open
 * @property {boolean} isOpen
 * @property {Lane[]} lanes those that are shown; this and the rest are set by layOut()
 * @property {boolean} isShown
 * @property {boolean} isStuck it is pinned, and stays in view while the others scroll
 * @property {number} top
 * @property {number} height
 */

export const LANE_HEIGHT = 18;
export const ROW_PADDING = 3;
const HEADING_HEIGHT = 24;
const COUNTER_HEIGHT = 40;
const FOLDED_LANES = { gc: 1, thread: 10, fiber: 10, async: 3 };
const KIND_ORDER = ["gc", "thread", "fiber", "async"];
/** Of the window's height. Pinned rows beyond it come first too, but scroll. */
const MAX_STUCK_SHARE = 0.35;

/**
 * @param {Partial<Row>} fields
 * @returns {Row}
 */
function makeRow(fields) {
  const layout = { lanes: [], isShown: false, isStuck: false, top: 0, height: 0 };
  return { title: "", pauses: [], foldedLanes: 0, isOpen: false, ...layout, ...fields };
}

/**
 * A thread's states are never folded away.
 * @param {Row} row
 */
function foldableLanes({ group, foldedLanes }) {
  return group?.lanes.slice(foldedLanes).filter(({ content }) => content !== "states") ?? [];
}

/** @param {Row} row */
export function canFold(row) {
  return !row.heading || foldableLanes(row).length > 0;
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
   * @param {import("../data.js").Data} data
   * @param {Group[]} groups
   * @param {import("./view.js").View} view
   */
  constructor({ counters, strings }, groups, view) {
    this.view = view;
    /** @type {Map<number, {groups: Group[], counters: import("../data.js").Counter[], count: number}>} */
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
    this.pinned = [];
    /** Parts of titles, with commas between them. */
    this.filter = "";
    /** @type {Row[]} */
    this.shown = [];
    this.stuckCount = 0;
    this.stuckHeight = 0;
    this.height = 0;
  }

  /** Where there is no gutter, a row's title takes a line of its own. */
  get titleHeight() {
    return this.view.gutter ? 0 : LANE_HEIGHT;
  }

  /** The tracks that are pinned or pass the filter, whether or not their process is folded. */
  wanted() {
    const parts = this.filter.toLowerCase().split(",");
    const terms = parts.map((part) => part.trim()).filter(Boolean);
    const matches = (/** @type {Row} */ { title }) =>
      !terms.length || terms.some((term) => title.toLowerCase().includes(term));
    return this.all.filter(
      (row) => row.heading && (matches(row) || matches(row.heading) || this.pinned.includes(row)),
    );
  }

  /** @param {Row} row */
  measure(row) {
    const folded = new Set(row.isOpen ? [] : foldableLanes(row));
    row.lanes = row.group?.lanes.filter((lane) => !folded.has(lane)) ?? [];
    const plotHeight = row.group
      ? row.lanes.length * LANE_HEIGHT + 2 * ROW_PADDING
      : COUNTER_HEIGHT;
    row.height = row.heading ? this.titleHeight + plotHeight : HEADING_HEIGHT;
  }

  layOut() {
    const tracks = new Set(this.wanted().filter((row) => !this.pinned.includes(row)));
    const headings = new Set([...tracks].map(({ heading }) => heading));
    const others = this.all.filter(
      (row) => headings.has(row) || (tracks.has(row) && row.heading?.isOpen),
    );
    this.all.forEach((row) => Object.assign(row, { isShown: false, isStuck: false }));
    this.shown = [...this.pinned, ...others];
    this.height = this.stuckHeight = this.stuckCount = 0;
    this.shown.forEach((row, index) => {
      this.measure(row);
      row.isShown = true;
      row.top = this.height;
      this.height += row.height;
      if (index < this.pinned.length && this.height <= MAX_STUCK_SHARE * innerHeight) {
        row.isStuck = true;
        this.stuckCount++;
        this.stuckHeight = this.height;
      }
    });
  }

  stuck() {
    return this.shown.slice(0, this.stuckCount);
  }

  /** The rows in view that are not stuck. */
  scrolledIntoView() {
    const { shown, view } = this;
    const isPast = (/** @type {number} */ i) =>
      view.yOf(shown[i]) + shown[i].height > AXIS_HEIGHT + this.stuckHeight;
    const first = bisect(this.stuckCount, shown.length, isPast);
    return shown.slice(
      first,
      bisect(first, shown.length, (i) => view.yOf(shown[i]) > view.height),
    );
  }

  /** @param {number} y on the canvas */
  at(y) {
    const rows = y < AXIS_HEIGHT ? [] : [...this.stuck(), ...this.scrolledIntoView()];
    return rows.find((row) => y < this.view.yOf(row) + row.height);
  }

  /**
   * Where on the canvas a row's first lane begins.
   * @param {Row} row
   */
  lanesY(row) {
    return this.view.yOf(row) + this.titleHeight + ROW_PADDING;
  }

  /**
   * Where on the canvas a lane is, in view or not. Null if it is folded or filtered away.
   * @param {Lane} lane
   */
  yOf(lane) {
    const row = this.ofGroup.get(lane.group);
    const index = row?.isShown ? row.lanes.indexOf(lane) : -1;
    return row && index >= 0 ? this.lanesY(row) + index * LANE_HEIGHT : null;
  }

  /**
   * Undoes whatever hides a lane. The rows must then be laid out.
   * @param {Lane} lane
   */
  uncover(lane) {
    const row = this.ofGroup.get(lane.group);
    if (row?.heading) {
      row.heading.isOpen ||= !this.pinned.includes(row);
      row.isOpen ||= foldableLanes(row).includes(lane);
      this.filter = this.wanted().includes(row) ? this.filter : "";
    }
  }
}
