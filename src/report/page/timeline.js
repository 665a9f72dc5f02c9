// The timeline: holds the scene, and is the one place that changes its selection and search.
//
// The canvas is only as tall as what is in view. It sticks to the top of an element as tall as all
// rows, so that the browser's own scroll bar moves through them.
import { byId, element, hideSection } from "./dom.js";
import { counted, formatCount, formatWindow } from "./format.js";
import { currentTheme } from "./theme.js";
import { describeOmissions, detailsOf } from "./timeline_details.js";
import { listenToTimeline } from "./timeline_input.js";
import { Items } from "./timeline_items.js";
import { Painter } from "./timeline_painter.js";
import { LANE_HEIGHT, Rows } from "./timeline_rows.js";
import { AXIS_HEIGHT, View } from "./timeline_view.js";

/**
 * @typedef {object} Scene all that a picture of the timeline depends on
 * @property {Items} items
 * @property {Rows} rows
 * @property {View} view
 * @property {import("./theme.js").Theme} theme
 * @property {?number} selected an item
 * @property {import("./timeline_items.js").Link[]} links of the selected item
 * @property {?Uint8Array} marks during a search, 1 for each item that matches
 * @property {?number[]} range the two times that a drag along the axis has marked
 */

/** Of an item's length, on each side of it. */
const FIT_MARGIN = 0.3;

export class Timeline {
  /** @param {import("./data.js").Data} data */
  constructor(data) {
    const items = new Items(data);
    const { from_ns, to_ns } = data.overview;
    // A span that starts within a selection may end after it.
    const lastNs = items.lanes.reduce((ns, lane) => Math.max(ns, items.endNs[lane.end - 1]), to_ns);
    this.data = data;
    /** @type {Scene} */
    this.scene = {
      items,
      rows: new Rows(data, items.groups),
      view: new View(from_ns, lastNs),
      theme: currentTheme(),
      selected: null,
      links: [],
      marks: null,
      range: null,
    };
    this.canvas = /** @type {HTMLCanvasElement} */ (byId("canvas"));
    this.searchBox = /** @type {HTMLInputElement} */ (byId("search"));
    this.scroller = byId("scroller");
    this.painter = new Painter(this.canvas, this.scene);
    /** @type {?number[]} sorted when first needed */
    this.matches = null;
    this.matchIndex = -1;
    this.pendingFrame = 0;

    if (!this.scene.rows.all.length) {
      hideSection("timeline");
      return;
    }
    const omissions = describeOmissions(data);
    if (omissions) {
      byId("merged").append(element("p", "warning", omissions));
    }
    this.fitRows();
    listenToTimeline(this);
    new ResizeObserver(() => this.resize()).observe(this.scroller);
    this.scroller.addEventListener("scroll", () => this.redraw());
    addEventListener("resize", () => this.resize());
    addEventListener("themechange", () => {
      this.scene.theme = currentTheme();
      this.resize();
    });
  }

  fitRows() {
    byId("tracks").style.height = `${AXIS_HEIGHT + this.scene.rows.height}px`;
  }

  resize() {
    this.scene.view.width = this.scroller.clientWidth;
    this.scene.view.height = this.scroller.clientHeight;
    this.painter.reset();
    this.draw();
  }

  /** Draws once before the next frame, however often it is called. */
  redraw() {
    this.pendingFrame ||= requestAnimationFrame(() => {
      this.pendingFrame = 0;
      this.draw();
    });
  }

  draw() {
    const { view } = this.scene;
    if (view.width) {
      view.scrollTop = Math.round(this.scroller.scrollTop);
      this.painter.paint();
      byId("window").textContent = formatWindow(view.fromNs, view.toNs);
    }
  }

  /** @param {import("./timeline_rows.js").Row} row */
  toggle(row) {
    row.isOpen = !row.isOpen;
    this.scene.rows.layOut();
    this.fitRows();
    this.redraw();
  }

  /** @param {?number} item */
  select(item) {
    const { scene } = this;
    const details = byId("details");
    scene.selected = item;
    scene.links = item === null ? [] : scene.items.linksOf(item);
    details.hidden = item === null;
    if (item !== null) {
      details.replaceChildren(...detailsOf(this.data, scene, item, (other) => this.reveal(other)));
    }
    this.redraw();
  }

  /** @param {number} item */
  fit(item) {
    const { items, view } = this.scene;
    // An instant has no length to fit, so the view closes in on it by a step.
    const marginNs = FIT_MARGIN * items.data.duration_ns[item] || view.spanNs / 20;
    view.show(items.startNs[item] - marginNs, items.endNs[item] + marginNs);
    this.redraw();
  }

  /**
   * Selects the item and brings it into view, wherever it is.
   * @param {number} item
   */
  reveal(item) {
    const { items, rows } = this.scene;
    const { scroller } = this;
    const lane = items.laneOf(item);
    rows.unfold(lane);
    this.fitRows();
    this.select(item);
    this.fit(item);
    const top = rows.topOf(lane) ?? 0;
    const room = scroller.clientHeight - AXIS_HEIGHT;
    if (top < scroller.scrollTop || top + 4 * LANE_HEIGHT > scroller.scrollTop + room) {
      scroller.scrollTop = top - room / 3;
    }
    byId("timeline").scrollIntoView({ block: "nearest" });
  }

  /**
   * @param {string} name
   * @param {number} startNs
   * @param {number} durationNs
   */
  showSpan(name, startNs, durationNs) {
    const { items } = this.scene;
    this.showOneOf(startNs, durationNs, (item) => items.name(item) === name);
  }

  /**
   * @param {number} startNs
   * @param {number} durationNs
   */
  showPause(startNs, durationNs) {
    const { items } = this.scene;
    this.showOneOf(startNs, durationNs, (item) => items.laneOf(item).content === "pauses");
  }

  /**
   * If the item was merged, shows only its stretch of time.
   * @param {number} startNs
   * @param {number} durationNs
   * @param {(item: number) => boolean} isWanted
   */
  showOneOf(startNs, durationNs, isWanted) {
    const item = this.scene.items.exactly(startNs, durationNs).find(isWanted);
    if (item === undefined) {
      this.scene.view.show(startNs - durationNs, startNs + 2 * durationNs);
      this.select(null);
      byId("timeline").scrollIntoView({ block: "nearest" });
    } else {
      this.reveal(item);
    }
  }

  /**
   * Marks the spans of just this name, and goes to the longest.
   * @param {string} name
   */
  showName(name) {
    const { items } = this.scene;
    this.searchBox.value = name;
    this.mark(new Uint8Array(items.length).map((_, item) => Number(items.name(item) === name)));
    this.stepThroughMatches(1);
  }

  search() {
    const query = this.searchBox.value.trim();
    this.mark(query ? this.scene.items.search(query) : null);
  }

  /** @param {?Uint8Array} marks */
  mark(marks) {
    this.scene.marks = marks;
    this.matches = null;
    this.matchIndex = -1;
    const count = marks?.reduce((sum, mark) => sum + mark, 0) ?? 0;
    const found = counted(count, "match", "matches") + (count ? "; Enter for the longest" : "");
    byId("matches").textContent = marks ? found : "";
    this.redraw();
  }

  /** @param {1 | -1} step */
  stepThroughMatches(step) {
    const { items, marks } = this.scene;
    this.matches ??= marks ? items.ranked(marks) : [];
    const count = this.matches.length;
    if (count) {
      this.matchIndex = (Math.max(this.matchIndex + step, -1) + count) % count;
      const position = `${formatCount(this.matchIndex + 1)} of ${formatCount(count)}`;
      byId("matches").textContent = `${position}, the longest first`;
      this.reveal(this.matches[this.matchIndex]);
    }
  }
}
