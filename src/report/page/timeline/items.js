// The timeline's items, and questions about them. An item is a number: see TimelineData.
// The items of a lane are consecutive, in order of time, and never overlap.
import { bisect } from "../common/numbers.js";
import { GC_COLOUR, GREY, colourOfName, colourOfState } from "../common/theme.js";
import { INCOMPLETE } from "../data.js";

/**
 * @typedef {object} Lane
 * @property {Group} group
 * @property {"spans" | "pauses" | "runs" | "states"} content
 * @property {number} first its first item
 * @property {number} end one past its last
 *
 * @typedef {Omit<import("../data.js").GroupData, "lanes"> & {lanes: Lane[]}} Group
 * @typedef {{from: number, to: number, fromNs: number, toNs: number}} Link
 */

export class Items {
  /** @param {import("../data.js").Data} data */
  constructor({ timeline, strings }) {
    this.data = timeline;
    this.strings = strings;
    this.length = timeline.gap_ns.length;
    this.startNs = new Float64Array(this.length);
    this.endNs = new Float64Array(this.length);
    // Every frame reads these two for every item in view.
    this.colour = new Uint8Array(this.length);
    this.busyShare = new Float32Array(this.length);
    /** @type {?Map<number, number>} where each item's values begin; made when first needed */
    this.valueIndex = null;
    /** @type {Lane[]} */
    this.lanes = [];
    this.groups = timeline.groups.map((given) => {
      /** @type {Group} */
      const group = { ...given, lanes: [] };
      group.lanes = given.lanes.map(([content, count]) => this.addLane(group, content, count));
      return group;
    });
  }

  /**
   * @param {Group} group
   * @param {Lane["content"]} content
   * @param {number} count
   */
  addLane(group, content, count) {
    const first = this.lanes.at(-1)?.end ?? 0;
    const lane = { group, content, first, end: first + count };
    let reachedNs = 0;
    for (let item = first; item < lane.end; item++) {
      this.startNs[item] = reachedNs + this.data.gap_ns[item];
      reachedNs = this.startNs[item] + this.data.duration_ns[item];
      this.endNs[item] = reachedNs;
      this.colour[item] = this.colourIn(content, item);
      const idleNs = this.isBlock(item) ? this.data.part_ns[item] : 0;
      this.busyShare[item] = 1 - idleNs / (this.data.duration_ns[item] || 1);
    }
    this.lanes.push(lane);
    return lane;
  }

  /**
   * @param {Lane["content"]} content
   * @param {number} item
   */
  colourIn(content, item) {
    if (content === "spans") {
      return colourOfName(this.nameText(item));
    }
    if (content === "states") {
      return colourOfState(this.strings[this.categoryText(item)]);
    }
    return content === "pauses" ? GC_COLOUR : GREY;
  }

  /** @param {number} item */
  nameText(item) {
    return this.data.labels[2 * this.data.label[item]];
  }

  /** @param {number} item */
  categoryText(item) {
    return this.data.labels[2 * this.data.label[item] + 1];
  }

  /** @param {number} item */
  name(item) {
    return this.strings[this.nameText(item)];
  }

  /** @param {number} item */
  isBlock(item) {
    return this.data.count[item] > 1;
  }

  /**
   * Is it one thing, whose duration is known?
   * @param {number} item
   */
  isFinished(item) {
    return this.data.count[item] === 1;
  }

  /** @param {number} item */
  trackTitle(item) {
    return this.strings[this.data.own_track[item] || this.laneOf(item).group.title];
  }

  /** @param {number} item */
  laneOf(item) {
    return this.lanes[bisect(0, this.lanes.length, (index) => this.lanes[index].end > item)];
  }

  /**
   * The first of a lane's items that ends at the time or later.
   * @param {Lane} lane
   * @param {number} ns
   */
  firstFrom(lane, ns) {
    return bisect(lane.first, lane.end, (item) => this.endNs[item] >= ns);
  }

  /**
   * The item at a time; where all are too thin to aim at, the longest within reach.
   * @param {Lane} lane
   * @param {number} ns
   * @param {number} reachNs
   */
  near(lane, ns, reachNs) {
    const { duration_ns } = this.data;
    let best = null;
    let item = this.firstFrom(lane, ns - reachNs);
    for (; item < lane.end && this.startNs[item] <= ns + reachNs; item++) {
      if (this.startNs[item] <= ns && ns <= this.endNs[item] && duration_ns[item] > reachNs) {
        return item;
      }
      if (best === null || duration_ns[item] > duration_ns[best]) {
        best = item;
      }
    }
    return best;
  }

  /**
   * A lane's items that have some of their time between the two, or are a point there.
   * @param {Lane} lane
   * @param {number} fromNs
   * @param {number} toNs
   */
  overlapping(lane, fromNs, toNs) {
    const found = [];
    let item = this.firstFrom(lane, fromNs);
    for (; item < lane.end && this.startNs[item] < toNs; item++) {
      if (this.endNs[item] > fromNs || this.startNs[item] === fromNs) {
        found.push(item);
      }
    }
    return found;
  }

  /**
   * How much of the item's time lies between the two. A block's members count as evenly spread.
   * @param {number} item
   * @param {number} fromNs
   * @param {number} toNs
   */
  timeWithin(item, fromNs, toNs) {
    const ns = Math.min(this.endNs[item], toNs) - Math.max(this.startNs[item], fromNs);
    return Math.max(ns, 0) * this.busyShare[item];
  }

  /**
   * The items that are no blocks, and have exactly these times.
   * @param {number} startNs
   * @param {?number} durationNs null for any
   */
  exactly(startNs, durationNs) {
    const { count, duration_ns } = this.data;
    const lasts = (/** @type {number} */ item) =>
      durationNs === null || duration_ns[item] === durationNs || count[item] === INCOMPLETE;
    return this.lanes
      .flatMap((lane) => this.overlapping(lane, startNs, startNs + 1))
      .filter((item) => this.startNs[item] === startNs && !this.isBlock(item) && lasts(item));
  }

  /**
   * @param {number} item
   * @returns {[key: string, value: string][]}
   */
  valuesOf(item) {
    const { values } = this.data;
    if (!this.valueIndex) {
      this.valueIndex = new Map();
      for (let i = values.length - 3; i >= 0; i -= 3) {
        this.valueIndex.set(values[i], i);
      }
    }
    /** @type {[string, string][]} */
    const found = [];
    for (let i = this.valueIndex.get(item) ?? 0; values[i] === item; i += 3) {
      found.push([this.strings[values[i + 1]], this.strings[values[i + 2]]]);
    }
    return found;
  }

  /** @param {number} item */
  linksOf(item) {
    return this.linksWhere((from, to) => from === item || to === item);
  }

  /**
   * @param {(from: number, to: number) => boolean} isWanted
   * @returns {Link[]}
   */
  linksWhere(isWanted) {
    const { links } = this.data;
    const found = [];
    for (let i = 0; i < links.length; i += 4) {
      if (isWanted(links[i], links[i + 1])) {
        const [from, to, intoFromNs, intoToNs] = links.slice(i, i + 4);
        const fromNs = this.startNs[from] + intoFromNs;
        found.push({ from, to, fromNs, toNs: this.startNs[to] + intoToNs });
      }
    }
    return found;
  }

  /**
   * The link with the longest wait, from a span of one name to a span of another.
   * @param {string} fromName
   * @param {string} toName
   */
  longestLink(fromName, toName) {
    const waitNs = (/** @type {Link} */ link) => link.toNs - link.fromNs;
    const links = this.linksWhere(
      (from, to) => this.name(from) === fromName && this.name(to) === toName,
    );
    return links.sort((a, b) => waitNs(b) - waitNs(a)).at(0);
  }

  /**
   * The marked items: finished ones from the longest, then other single ones, then blocks.
   * @param {Uint8Array} marks
   */
  ranked(marks) {
    const { duration_ns } = this.data;
    const items = [];
    for (let item = marks.indexOf(1); item >= 0; item = marks.indexOf(1, item + 1)) {
      items.push(item);
    }
    const rank = (/** @type {number} */ item) =>
      this.isFinished(item) ? 0 : this.isBlock(item) ? 2 : 1;
    return items.sort((a, b) => rank(a) - rank(b) || duration_ns[b] - duration_ns[a]);
  }
}
