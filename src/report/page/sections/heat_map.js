// Latency over time for one name, as a heat map in which a region can be dragged out.
import { addSetting, parseNumbers, remember } from "../common/address.js";
import { chartFrame, timeAxis } from "../common/chart.js";
import { byId, element, hideSection, hideTooltip, note, onEscape } from "../common/dom.js";
import { picker, refill, shape, showTooltip } from "../common/dom.js";
import { counted, formatExactTime } from "../common/format.js";
import { bisect, clamp } from "../common/numbers.js";
import { regionPanel } from "./heat_region.js";

/**
 * @typedef {import("../data.js").HeatMapData} HeatMapData
 * @typedef {import("../common/chart.js").Projection} Projection
 * @typedef {[column: number, row: number]} Cell
 */

const HEAT_LEVELS = 8;
/** Of the palest level: a lone slow span must be seen. */
const LEAST_HEAT_OPACITY = 0.3;
const LEAST_DURATION_TICKS = 3;
const MAX_DURATION_TICKS = 9;

/** @type {Record<string, Cell>} */
const CELL_STEPS = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, 1],
  ArrowDown: [0, -1],
};

/**
 * Every row is as tall as the next, which makes the scale logarithmic.
 * @param {number[]} bounds
 * @returns {import("../common/chart.js").Axis}
 */
function durationAxis(bounds) {
  const [decades, round] = [/^10*$/, /^[125]0*$/].map((form) =>
    bounds.filter((ns) => form.test(String(ns))),
  );
  const ticks = [decades, round].find(({ length }) => length >= LEAST_DURATION_TICKS) ?? bounds;
  const step = Math.ceil(ticks.length / MAX_DURATION_TICKS);
  return {
    title: "duration",
    ticks: ticks.filter((_, index) => index % step === 0),
    place: (ns) => bounds.indexOf(ns) / (bounds.length - 1),
    label: (ns) => formatExactTime(ns),
  };
}

class HeatMap {
  /**
   * @param {import("../data.js").HeatData} heat
   * @param {HeatMapData} map
   * @param {(gesture: string) => void} onChange called when the region has changed
   */
  constructor(heat, map, onChange) {
    this.heat = heat;
    this.map = map;
    this.onChange = onChange;
    this.counts = new Map(map.cells.map(([place, count]) => [place, count]));
    /** @type {?[Cell, Cell]} opposite corners; the second is the one that moves */
    this.corners = null;
    this.outline = shape("path", { class: "region" });
    const time = timeAxis("start", heat.first_ns, this.columnNs(heat.column_count));
    const chart = chartFrame(time, durationAxis(map.bounds_ns), (to) => this.shapes(to));
    this.frame = chart.frame;
    this.to = chart.to;
    this.frame.classList.add("heat");
    this.listenToPointer();
    this.frame.addEventListener("keydown", (event) => this.pressKey(event));
  }

  /** @param {number} column */
  columnNs(column) {
    return this.heat.first_ns + column * this.heat.column_ns;
  }

  /**
   * The first column and row of the region, and those after its last.
   * @returns {?import("./heat_region.js").Region}
   */
  get region() {
    const { corners } = this;
    const span = (/** @type {0 | 1} */ axis) => {
      const ends = corners?.map((cell) => cell[axis]) ?? [];
      return [Math.min(...ends), Math.max(...ends) + 1];
    };
    return corners && { columns: span(0), rows: span(1) };
  }

  /**
   * @param {Projection} to
   * @param {import("./heat_region.js").Region} region
   */
  pathOf(to, { columns, rows }) {
    const [left, right] = columns.map((column) => Math.round(to.x(this.columnNs(column))));
    const [bottom, top] = rows.map((row) => Math.round(to.y(this.map.bounds_ns[row])));
    return `M${left} ${top}H${right}V${bottom}H${left}z`;
  }

  /** @param {Projection} to */
  shapes(to) {
    const most = Math.max(2, ...this.counts.values());
    const paths = Array(HEAT_LEVELS).fill("");
    for (const [place, count] of this.counts) {
      const column = place % this.heat.column_count;
      const row = (place - column) / this.heat.column_count;
      const level = Math.round(((HEAT_LEVELS - 1) * Math.log(count)) / Math.log(most));
      paths[level] += this.pathOf(to, { columns: [column, column + 1], rows: [row, row + 1] });
    }
    this.drawOutline();
    const cells = paths.map((d, level) => {
      const opacity = LEAST_HEAT_OPACITY + ((1 - LEAST_HEAT_OPACITY) * level) / (HEAT_LEVELS - 1);
      return shape("path", { class: "cells", d, opacity });
    });
    return [...cells, this.outline];
  }

  drawOutline() {
    const { region } = this;
    this.outline.setAttribute("d", region ? this.pathOf(this.to, region) : "");
  }

  /** @param {?[Cell, Cell]} corners they are moved onto the map */
  setCorners(corners) {
    /** @type {(cell: Cell) => Cell} */
    const onMap = ([column, row]) => [
      clamp(Math.round(column), 0, this.heat.column_count - 1),
      clamp(Math.round(row), 0, this.map.bounds_ns.length - 2),
    ];
    this.corners = corners && [onMap(corners[0]), onMap(corners[1])];
    this.drawOutline();
  }

  /**
   * It may lie off the map.
   * @param {MouseEvent} event
   * @returns {Cell}
   */
  cellAt({ clientX, clientY }) {
    const { heat, map, to } = this;
    const box = this.frame.getBoundingClientRect();
    const isRightOf = (/** @type {number} */ column) =>
      to.x(this.columnNs(column)) > clientX - box.x;
    const isAbove = (/** @type {number} */ row) => to.y(map.bounds_ns[row]) < clientY - box.y;
    return [
      bisect(0, heat.column_count + 1, isRightOf) - 1,
      bisect(0, map.bounds_ns.length, isAbove) - 1,
    ];
  }

  /** @param {MouseEvent} event */
  hover(event) {
    const [column, row] = this.cellAt(event);
    const isOnMap = column >= 0 && column < this.heat.column_count;
    const count = isOnMap && this.counts.get(row * this.heat.column_count + column);
    if (!count) {
      hideTooltip();
      return;
    }
    const [low, high] = this.map.bounds_ns.slice(row, row + 2).map((ns) => formatExactTime(ns));
    const [from, to] = [column, column + 1].map((each) => formatExactTime(this.columnNs(each)));
    showTooltip(event, [
      counted(count, "span"),
      `took ${low} to ${high}`,
      `began at ${from} to ${to}`,
    ]);
  }

  listenToPointer() {
    const { frame } = this;
    let earlier = this.corners;
    frame.addEventListener("pointerdown", (event) => {
      if (event.button === 0) {
        earlier = this.corners;
        frame.setPointerCapture(event.pointerId);
        this.setCorners([this.cellAt(event), this.cellAt(event)]);
        hideTooltip();
      }
    });
    frame.addEventListener("pointermove", (event) => {
      if (this.corners && frame.hasPointerCapture(event.pointerId)) {
        this.setCorners([this.corners[0], this.cellAt(event)]);
      } else {
        this.hover(event);
      }
    });
    // A finger that scrolls the page has chosen nothing.
    frame.addEventListener("pointercancel", () => this.setCorners(earlier));
    frame.addEventListener("lostpointercapture", () => this.onChange(""));
  }

  /**
   * The first arrow takes the slower half of the map. Then they move the region, or with Shift its
   * corner.
   * @param {KeyboardEvent} event
   */
  pressKey(event) {
    const step = CELL_STEPS[event.key];
    if (!step) {
      return;
    }
    event.preventDefault();
    /** @type {(cell: Cell) => Cell} */
    const moved = ([column, row]) => [column + step[0], row + step[1]];
    const rowCount = this.map.bounds_ns.length - 1;
    if (this.corners) {
      const [fixed, moving] = this.corners;
      this.setCorners([event.shiftKey ? fixed : moved(fixed), moved(moving)]);
    } else {
      this.setCorners([
        [0, rowCount],
        [this.heat.column_count, rowCount / 2],
      ]);
    }
    this.onChange("region");
  }
}

/**
 * @param {import("../data.js").Data} data
 * @param {import("../timeline/timeline.js").Timeline} timeline
 */
export function showHeatMaps(data, timeline) {
  const { heat, strings } = data;
  if (!heat.maps.length) {
    hideSection("latency");
    return;
  }
  const names = heat.maps.map(({ name }) => strings[name]);
  const holder = element("div", "heat-holder");
  const panel = element("div", "panel");
  panel.id = "region";
  panel.ariaLive = "polite";
  const chooser = picker("Span name", names, (index) => {
    choose(names[index]);
    remember("latency");
  });
  /** @type {HeatMap} */
  let shown;

  /** @param {string} gesture */
  function explainRegion(gesture = "") {
    const { region, map } = shown;
    const parts = region ? regionPanel(timeline, map, region, clearRegion) : [];
    refill(panel, parts, () => shown.frame);
    panel.hidden = !region;
    remember("latency", gesture);
  }

  function clearRegion() {
    const hadRegion = shown.corners !== null;
    shown.setCorners(null);
    explainRegion();
    return hadRegion;
  }

  /** @param {string} name */
  function choose(name) {
    chooser.selectedIndex = Math.max(names.indexOf(name), 0);
    shown = new HeatMap(heat, heat.maps[chooser.selectedIndex], explainRegion);
    holder.replaceChildren(shown.frame);
    explainRegion();
  }

  const section = byId("latency");
  section.firstElementChild?.append(names.length > 1 ? chooser : element("span", "", names[0]));
  section.append(
    element("div", "card flush", holder, panel),
    note("A stronger colour is more spans. Drag out a region to explain and list the spans in it."),
  );
  onEscape(section, clearRegion);
  choose("");
  addSetting("latency", () => (chooser.selectedIndex ? names[chooser.selectedIndex] : ""), choose);
  addSetting(
    "region",
    () => shown.corners?.join() ?? "",
    (text) => {
      const [a, b, c, d] = parseNumbers(text);
      shown.setCorners(
        d === undefined
          ? null
          : [
              [a, b],
              [c, d],
            ],
      );
      explainRegion();
    },
  );
}
