// The timeline's items, and questions about them. An item is a number: see TimelineData.
// The items of a lane are consecutive, in order of time, and never overlap.
import { GC_COLOUR, GREY, colourOfName } from "./theme.js";

/**
 * @typedef {object} Lane
 * @property {Group} group
 * @property {"spans" | "pauses" | "runs"} content
 * @property {number} first its first item
 * @property {number} end one past its last
 *
 * @typedef {Omit<import("./data.js").GroupData, "lanes"> & {lanes: Lane[]}} Group
 * @typedef {{other: number, isOutgoing: boolean, waitNs: number}} Link
 */

/**
 * The first number from `low` up to `high` for which `isPast` holds, or `high`.
 * @param {number} low
 * @param {number} high
 * @param {(index: number) => boolean} isPast
 */
export function bisect(low, high, isPast) {
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (isPast(middle)) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return low;
}

export class Items {
  /** @param {import("./data.js").Data} data */
  constructor({ timeline, strings }) {
    this.data = timeline;
    this.strings = strings;
    this.length = timeline.gap_ns.length;
    this.startNs = new Float64Array(this.length);
    this.endNs = new Float64Array(this.length);
    // Every frame reads these two for every item in view.
    this.colour = new Uint8Array(this.length);
    this.busyShare = new Float32Array(this.length);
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
    const laneColour = { spans: null, pauses: GC_COLOUR, runs: GREY }[content];
    let reachedNs = 0;
    for (let item = first; item < lane.end; item++) {
      this.startNs[item] = reachedNs + this.data.gap_ns[item];
      reachedNs = this.startNs[item] + this.data.duration_ns[item];
      this.endNs[item] = reachedNs;
      this.colour[item] = laneColour ?? colourOfName(this.nameText(item));
      const idleNs = this.isBlock(item) ? this.data.part_ns[item] : 0;
      this.busyShare[item] = 1 - idleNs / (this.data.duration_ns[item] || 1);
    }
    this.lanes.push(lane);
    return lane;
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
   * The items with exactly these times.
   * @param {number} startNs
   * @param {number} durationNs
   */
  exactly(startNs, durationNs) {
    return this.lanes.flatMap((lane) => {
      const item = this.firstFrom(lane, startNs + durationNs);
      const fits = this.startNs[item] === startNs && this.data.duration_ns[item] === durationNs;
      return item < lane.end && fits ? [item] : [];
    });
  }

  /**
   * @param {number} item
   * @returns {[key: string, value: string][]}
   */
  valuesOf(item) {
    const { values } = this.data;
    /** @type {[string, string][]} */
    const found = [];
    for (let i = 0; i < values.length; i += 3) {
      if (values[i] === item) {
        found.push([this.strings[values[i + 1]], this.strings[values[i + 2]]]);
      }
    }
    return found;
  }

  /**
   * @param {number} item
   * @returns {Link[]}
   */
  linksOf(item) {
    const { links } = this.data;
    const found = [];
    for (let i = 0; i < links.length; i += 3) {
      const isOutgoing = links[i] === item;
      if (isOutgoing || links[i + 1] === item) {
        found.push({ other: links[isOutgoing ? i + 1 : i], isOutgoing, waitNs: links[i + 2] });
      }
    }
    return found;
  }

  /**
   * Marks the items whose name, category or a value holds the query, in any case. A query such as
   * "key=value" also finds that key with just that value.
   * @param {string} query
   */
  search(query) {
    const lowered = this.strings.map((text) => text.toLowerCase());
    const wanted = query.toLowerCase();
    const holds = lowered.map((text) => text.includes(wanted));
    const marks = new Uint8Array(this.length);
    for (let item = 0; item < this.length; item++) {
      marks[item] = Number(holds[this.nameText(item)] || holds[this.categoryText(item)]);
    }
    const [, key, value] = /^(.+?)\s*=\s*(.*)$/.exec(wanted) ?? [];
    const { values } = this.data;
    for (let i = 0; i < values.length; i += 3) {
      const isPair = lowered[values[i + 1]] === key && lowered[values[i + 2]] === value;
      if (isPair || holds[values[i + 2]]) {
        marks[values[i]] = 1;
      }
    }
    return marks;
  }

  /**
   * The marked items, the longest first, and single ones before blocks.
   * @param {Uint8Array} marks
   */
  ranked(marks) {
    const { duration_ns } = this.data;
    const items = [];
    for (let item = marks.indexOf(1); item >= 0; item = marks.indexOf(1, item + 1)) {
      items.push(item);
    }
    const blockOrder = (/** @type {number} */ item) => Number(this.isBlock(item));
    return items.sort((a, b) => blockOrder(a) - blockOrder(b) || duration_ns[b] - duration_ns[a]);
  }
}
