// The timeline: holds the scene, and is the one place that changes what is selected and in view.
//
// The canvas is only as tall as what is in view. It sticks to the top of an element as tall as all
// rows, so that the browser's own scroll bar moves through them.
import { MINOR_CHANGE, remember } from "../common/address.js";
import { byId, element, hideSection, refill } from "../common/dom.js";
import { formatWindow } from "../common/format.js";
import { clamp } from "../common/numbers.js";
import { currentTheme } from "../common/theme.js";
import { listenToControls } from "./input/controls.js";
import { listenToKeys } from "./input/keys.js";
import { listenToPointer } from "./input/pointer.js";
import { Painter } from "./paint/painter.js";
import { itemPanel } from "./panel/item.js";
import { rangePanel } from "./panel/range.js";
import { describeOmissions } from "./panel/words.js";
import { LANE_HEIGHT } from "./rows.js";
import { Scene } from "./scene.js";
import { Search } from "./search.js";
import { addTimelineSettings } from "./settings.js";
import { AXIS_HEIGHT } from "./view.js";

/** @typedef {import("./rows.js").Row} Row */

/** Of the length that is fitted, on each side of it. */
const FIT_MARGIN = 0.3;

export class Timeline {
  /** @param {import("../data.js").Data} data */
  constructor(data) {
    this.scene = new Scene(data);
    this.canvas = /** @type {HTMLCanvasElement} */ (byId("canvas"));
    this.filterBox = /** @type {HTMLInputElement} */ (byId("track-filter"));
    this.scroller = byId("scroller");
    this.painter = new Painter(this.canvas, this.scene);
    this.search = new Search(this);
    /** @type {Row | undefined} pinned only so that both ends of a link are in view */
    this.linkPin = undefined;
    this.pendingFrame = 0;

    if (!this.scene.rows.all.length) {
      hideSection("timeline");
      return;
    }
    const omissions = describeOmissions(data);
    if (omissions) {
      byId("merged").append(element("p", "warning", omissions));
    }
    this.resize();
    listenToPointer(this);
    listenToKeys(this);
    listenToControls(this);
    addTimelineSettings(this);
    new ResizeObserver(() => this.resize()).observe(this.scroller);
    this.scroller.addEventListener("scroll", () => {
      this.redraw();
      remember("", MINOR_CHANGE);
    });
    addEventListener("resize", () => this.resize());
    addEventListener("themechange", () => {
      this.scene.theme = currentTheme();
      this.resize();
    });
  }

  /** To be called when rows have been folded, filtered or pinned. */
  layOut() {
    const { rows, view } = this.scene;
    rows.layOut();
    byId("tracks").style.height = `${AXIS_HEIGHT + Math.max(rows.height, 2 * LANE_HEIGHT)}px`;
    view.height = this.scroller.clientHeight;
    view.scrollTop = Math.round(this.scroller.scrollTop);
    this.redraw();
  }

  resize() {
    this.scene.view.width = this.scroller.clientWidth;
    this.layOut();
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

  /**
   * To be called when the view has been panned or zoomed.
   * @param {string} gesture as remember() takes it
   */
  moved(gesture = "move") {
    this.redraw();
    remember("timeline", gesture);
  }

  /** @param {Row} row */
  toggleFold(row) {
    row.isOpen = !row.isOpen;
    this.layOut();
    remember("timeline");
  }

  /** @param {Row} row */
  togglePin(row) {
    const { rows } = this.scene;
    const others = rows.pinned.filter((pinned) => pinned !== row);
    rows.pinned = rows.pinned.includes(row) ? others : [...others, row];
    this.linkPin = row === this.linkPin ? undefined : this.linkPin;
    this.layOut();
    remember("timeline");
  }

  /** @param {string} filter */
  filterTracks(filter) {
    this.scene.rows.filter = this.filterBox.value = filter;
    this.layOut();
    this.search.refresh();
    this.setRange(this.scene.range, "filter");
  }

  /**
   * @param {string} id
   * @param {HTMLElement[]} children none to close it
   */
  fillPanel(id, children) {
    refill(byId(id), children, () => this.canvas);
    byId(id).hidden = !children.length;
    this.redraw();
  }

  /**
   * @param {?number} item
   * @param {string} [gesture]
   */
  select(item, gesture) {
    const { scene } = this;
    scene.selected = item;
    scene.links = item === null ? [] : scene.items.linksOf(item);
    this.fillPanel("details", item === null ? [] : itemPanel(this, item));
    remember("timeline", gesture);
  }

  /**
   * @param {?number[]} range
   * @param {string} [gesture]
   */
  setRange(range, gesture) {
    this.scene.range = range && range[0] < range[1] ? range : null;
    this.fillPanel("range", this.scene.range ? rangePanel(this, this.scene.range) : []);
    remember("timeline", gesture);
  }

  /**
   * @param {number} fromNs
   * @param {number} toNs
   */
  fitTimes(fromNs, toNs) {
    const { view } = this.scene;
    // An instant has no length to fit, so the view closes in on it by a step.
    const marginNs = FIT_MARGIN * (toNs - fromNs) || view.spanNs / 20;
    view.show(fromNs - marginNs, toNs + marginNs);
    this.moved("");
  }

  /** @param {number[]} some items */
  fit(...some) {
    const { startNs, endNs } = this.scene.items;
    this.fitTimes(
      Math.min(...some.map((item) => startNs[item])),
      Math.max(...some.map((item) => endNs[item])),
    );
  }

  /**
   * Unfolds the items' lanes, and scrolls no more than it must to have them in view.
   * Returns false if they are too far apart for that.
   * @param {number[]} some items
   */
  scrollTo(...some) {
    const { items, rows, view } = this.scene;
    const lanes = some.map((item) => items.laneOf(item));
    lanes.forEach((lane) => rows.uncover(lane));
    if (rows.filter !== this.filterBox.value) {
      this.filterTracks(rows.filter);
    }
    this.layOut();
    const ys = lanes
      .filter(({ group }) => !rows.ofGroup.get(group)?.isStuck)
      .map((lane) => rows.yOf(lane) ?? 0);
    const spareAbove = Math.min(...ys) - AXIS_HEIGHT - rows.stuckHeight;
    const spareBelow = view.height - Math.max(...ys) - LANE_HEIGHT;
    if (Math.min(spareAbove, spareBelow) < 0) {
      this.scroller.scrollTop += spareAbove - Math.max(spareAbove + spareBelow, 0) / 3;
      view.scrollTop = Math.round(this.scroller.scrollTop);
    }
    return spareAbove + spareBelow >= 0;
  }

  /**
   * Scrolls the page to show a panel, but never so far that a place on the canvas leaves the screen.
   * @param {string} id
   * @param {number} y
   */
  showPanel(id, y) {
    const headerBottom = Math.max(byId("header").getBoundingClientRect().bottom, 0);
    const spare = this.canvas.getBoundingClientRect().top + y - headerBottom - 2 * LANE_HEIGHT;
    const hidden = byId(id).getBoundingClientRect().bottom + LANE_HEIGHT / 2 - innerHeight;
    scrollBy(0, clamp(hidden, 0, spare));
  }

  /** Brings the timeline onto the screen, and gives it the keyboard unless it has that. */
  enter() {
    const { items, rows, selected } = this.scene;
    const section = byId("timeline");
    if (!section.contains(document.activeElement)) {
      this.canvas.focus({ preventScroll: true });
    }
    section.scrollIntoView({ block: section.offsetHeight < innerHeight ? "nearest" : "start" });
    if (selected !== null) {
      this.showPanel("details", rows.yOf(items.laneOf(selected)) ?? 0);
    }
  }

  /**
   * Selects an item and brings it into view, wherever it is.
   * @param {number} item
   * @param {number} [origin] an item that led to it, and stays in view too
   */
  reveal(item, origin = item) {
    const { items, rows } = this.scene;
    this.select(item);
    this.fit(item, origin);
    rows.pinned = rows.pinned.filter((row) => row !== this.linkPin);
    this.linkPin = undefined;
    if (!this.scrollTo(item, origin)) {
      const row = rows.ofGroup.get(items.laneOf(origin).group);
      if (row && !rows.pinned.includes(row) && row.group !== items.laneOf(item).group) {
        this.linkPin = row;
        rows.pinned.unshift(row);
      }
      this.scrollTo(item);
    }
    this.enter();
  }

  /**
   * Goes to the item with these times. If it was merged, shows only its stretch of time.
   * @param {{start_ns: number, duration_ns: ?number}} times
   * @param {(item: number) => boolean} isWanted
   * @param {number} [origin] as reveal() takes it
   */
  show({ start_ns, duration_ns }, isWanted, origin) {
    const item = this.scene.items.exactly(start_ns, duration_ns).find(isWanted);
    if (item !== undefined) {
      this.reveal(item, origin);
      return;
    }
    this.select(null);
    this.fitTimes(start_ns, start_ns + (duration_ns ?? 0));
    this.enter();
  }

  /**
   * Marks what a query finds, and goes to the longest.
   * @param {string} query
   */
  find(query) {
    this.filterTracks("");
    this.select(null);
    this.search.set(query);
    this.search.step(1);
    this.enter();
  }
}
