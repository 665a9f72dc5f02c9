// All that a picture of the timeline depends on.
import { currentTheme } from "../common/theme.js";
import { Items } from "./items.js";
import { Rows } from "./rows.js";
import { View } from "./view.js";

export class Scene {
  /** @param {import("../data.js").Data} data */
  constructor(data) {
    const { from_ns, to_ns, is_selection } = data.overview;
    const items = new Items(data);
    // The spans of a selected part may begin before it and end after it.
    const firstNs = items.lanes.reduce(
      (ns, { first }) => Math.min(ns, items.startNs[first]),
      from_ns,
    );
    const lastNs = items.lanes.reduce((ns, { end }) => Math.max(ns, items.endNs[end - 1]), to_ns);
    this.data = data;
    this.items = items;
    this.view = new View(firstNs, lastNs);
    /** What is in view at first. */
    this.home = is_selection && from_ns < to_ns ? [from_ns, to_ns] : [firstNs, lastNs];
    this.view.show(this.home[0], this.home[1]);
    this.rows = new Rows(data, items.groups, this.view);
    this.theme = currentTheme();
    /** @type {?number} an item */
    this.selected = null;
    /** @type {import("./items.js").Link[]} of the selected item */
    this.links = [];
    /** @type {?Uint8Array} during a search, 1 for each item that matches */
    this.marks = null;
    /** @type {?number[]} the two ends of the stretch of time that is marked */
    this.range = null;
    /** @type {import("./rows.js").Row | undefined} the row under the pointer */
    this.hovered = undefined;
  }
}
