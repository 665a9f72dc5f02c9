// The search box: marks what matches on the tracks that pass the filter, and steps through it.
import { remember } from "../common/address.js";
import { byId, onEscape } from "../common/dom.js";
import { counted, formatCount } from "../common/format.js";
import { marksOfQuery } from "./query.js";

export class Search {
  /** @param {import("./timeline.js").Timeline} timeline */
  constructor(timeline) {
    this.timeline = timeline;
    this.box = /** @type {HTMLInputElement} */ (byId("search"));
    /** @type {?number[]} sorted when first needed */
    this.matches = null;

    this.box.addEventListener("input", () => {
      this.refresh();
      remember("timeline", "search");
    });
    this.box.addEventListener("keydown", (event) => {
      if (event.key === "Enter") {
        this.step(event.shiftKey ? -1 : 1);
      }
    });
    byId("previous-match").addEventListener("click", () => this.step(-1));
    byId("next-match").addEventListener("click", () => this.step(1));
    onEscape(this.box, () => {
      this.set("");
      timeline.canvas.focus({ preventScroll: true });
      return true;
    });
  }

  /** @param {string} query */
  set(query) {
    this.box.value = query;
    this.refresh();
    remember("timeline");
  }

  refresh() {
    const { scene } = this.timeline;
    const marks = marksOfQuery(scene.items, this.box.value);
    const countMarks = () => marks?.reduce((sum, mark) => sum + mark, 0) ?? 0;
    const countInAll = countMarks();
    const wanted = new Set(scene.rows.wanted().map(({ group }) => group));
    for (const lane of scene.items.lanes.filter(({ group }) => !wanted.has(group))) {
      marks?.fill(0, lane.first, lane.end);
    }
    const count = countMarks();
    const hidden =
      countInAll > count ? `, and ${formatCount(countInAll - count)} filtered out` : "";
    scene.marks = marks;
    this.matches = null;
    byId("matches").textContent = marks ? counted(count, "match", "matches") + hidden : "";
    byId("match-steps").hidden = !count;
    this.timeline.redraw();
  }

  /**
   * Goes on from the selected item if that is a match, and else to the longest.
   * @param {1 | -1} direction
   */
  step(direction) {
    const { items, marks, selected } = this.timeline.scene;
    this.matches ??= marks ? items.ranked(marks) : [];
    const count = this.matches.length;
    if (count) {
      const current = this.matches.indexOf(selected ?? -1);
      const index = (Math.max(current + direction, -1) + count) % count;
      const position = `${formatCount(index + 1)} of ${formatCount(count)}`;
      byId("matches").textContent = `${position}, the longest first`;
      this.timeline.reveal(this.matches[index]);
    }
  }
}
