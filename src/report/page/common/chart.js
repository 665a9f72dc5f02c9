// Bar lists and line charts. Every axis has a title, and every tick a unit.
import { element, hideTooltip, shape, showTooltip } from "./dom.js";
import {
  formatBytes,
  formatExactTime,
  formatShare,
  multiplesBetween,
  roundStep,
} from "./format.js";
import { clamp } from "./numbers.js";

/**
 * @typedef {object} Axis
 * @property {string} title
 * @property {number[]} ticks
 * @property {(value: number) => number} place from 0 to 1
 * @property {(tick: number) => string} label
 *
 * @typedef {object} Plot
 * @property {number[]} points x, y, x, y...
 * @property {"line" | "stems"} form
 * @property {string} className
 * @property {(x: number, y: number) => string[]} describe
 * @property {(x: number, y: number) => void} [onClick]
 */

const CHART_HEIGHT = 210;
const CHART_MARGIN = { left: 76, right: 24, top: 10, bottom: 38 };
const LEAST_LABEL_DISTANCE = 62;
const MAX_DOTS_ON_LINE = 60;
const POINTER_REACH = 30;

/**
 * @typedef {object} Bar
 * @property {import("./dom.js").Child} label
 * @property {?number} share null if there is no whole to take one of
 * @property {number} [size] by default its share
 * @property {string} figure
 * @property {string} [className]
 * @property {() => void} [onClick] makes the whole line a button
 */

/** @param {Bar[]} rows */
export function barList(rows) {
  const sizes = rows.map(({ size, share }) => size ?? share ?? 0);
  const largest = Math.max(...sizes);
  const lines = rows.map(({ label, share, figure, className = "", onClick }, index) => {
    const bar = element("span", `bar ${className}`);
    bar.style.width = sizes[index] > 0 ? `max(2px, ${(100 * sizes[index]) / largest}%)` : "0";
    const line = element(
      onClick ? "button" : "div",
      "bar-line",
      element("span", "bar-label", label),
      bar,
      element("span", "number", figure),
      element("span", "number quiet", share === null ? "" : formatShare(share)),
    );
    if (onClick) {
      line.addEventListener("click", onClick);
    }
    return line;
  });
  return element("div", "bars", ...lines);
}

/**
 * @param {string} title
 * @param {number} low
 * @param {number} high
 * @param {number} step
 * @param {Axis["label"]} label
 * @returns {Axis}
 */
export function linearAxis(title, low, high, step, label) {
  const place = (/** @type {number} */ value) => (value - low) / (high - low || 1);
  return { title, ticks: multiplesBetween(low, high, step), place, label };
}

/**
 * @param {string} title
 * @param {number} lowNs
 * @param {number} highNs
 */
export function timeAxis(title, lowNs, highNs) {
  const step = roundStep(Math.max((highNs - lowNs) / 6, 1));
  return linearAxis(title, lowNs, highNs, step, (ns) => formatExactTime(ns, highNs));
}

/**
 * @param {string} title
 * @param {number} highBytes
 */
export function bytesAxis(title, highBytes) {
  const step = 2 ** Math.ceil(Math.log2(Math.max(highBytes / 5, 1)));
  const label = (/** @type {number} */ bytes) => formatBytes(bytes).replace(/\.0+ /, " ");
  return linearAxis(title, 0, step * Math.ceil(highBytes / step), step, label);
}

/**
 * @param {string} title
 * @param {number} lowNs
 * @param {number} highNs
 * @returns {Axis}
 */
export function logTimeAxis(title, lowNs, highNs) {
  const low = Math.floor(Math.log10(lowNs));
  const high = Math.max(Math.log10(highNs), low + 1);
  return {
    title,
    ticks: multiplesBetween(low, high, 1).map((power) => 10 ** power),
    place: (ns) => (Math.log10(ns) - low) / (high - low),
    label: (ns) => formatExactTime(ns),
  };
}

/** @typedef {{x: (value: number) => number, y: (value: number) => number}} Projection */

/**
 * @param {Axis} xAxis
 * @param {Axis} yAxis
 * @param {Projection} to
 * @param {number} width
 */
function axisShapes(xAxis, yAxis, to, width) {
  const { left, right, top, bottom } = CHART_MARGIN;
  const floor = CHART_HEIGHT - bottom;
  const centred = { "text-anchor": "middle" };
  let labelledX = -Infinity;
  const xTicks = xAxis.ticks.filter((tick) => {
    const hasRoom = to.x(tick) - labelledX >= LEAST_LABEL_DISTANCE;
    labelledX = hasRoom ? to.x(tick) : labelledX;
    return hasRoom;
  });
  const upright = `translate(10 ${(top + floor) / 2}) rotate(-90)`;
  return [
    ...yAxis.ticks.flatMap((tick) => [
      shape("path", { class: "grid", d: `M${left} ${to.y(tick)}H${width - right}` }),
      shape("text", { x: left - 8, y: to.y(tick) + 4, "text-anchor": "end" }, yAxis.label(tick)),
    ]),
    ...xTicks.flatMap((tick) => [
      shape("path", { class: "grid", d: `M${to.x(tick)} ${floor}v5` }),
      shape("text", { x: to.x(tick), y: floor + 17, ...centred }, xAxis.label(tick)),
    ]),
    shape("text", { x: (left + width - right) / 2, y: CHART_HEIGHT - 4, ...centred }, xAxis.title),
    shape("text", { transform: upright, ...centred }, yAxis.title),
  ];
}

/**
 * @param {Plot} plot
 * @param {Projection} to
 */
function plotShapes({ points, form, className }, to) {
  const places = [];
  for (let i = 0; i < points.length; i += 2) {
    places.push(`${to.x(points[i]).toFixed(1)} ${to.y(points[i + 1]).toFixed(1)}`);
  }
  if (!places.length) {
    return [];
  }
  const stems = places.map((place) => `M${place}V${to.y(0)}`).join("");
  const path = form === "stems" ? stems : `M${places.join("L")}`;
  const shapes = [shape("path", { class: `series ${className}`, d: path })];
  if (places.length <= MAX_DOTS_ON_LINE) {
    const dots = places.map((place) => `M${place}h0`).join("");
    shapes.push(shape("path", { class: `series dots ${className}`, d: dots }));
  }
  return shapes;
}

/**
 * @param {Plot[]} plots
 * @param {Projection} to
 * @param {MouseEvent} event
 */
function nearestPoint(plots, to, { offsetX, offsetY }) {
  let nearest = null;
  let leastDistance = POINTER_REACH;
  for (const plot of plots) {
    for (let i = 0; i < plot.points.length; i += 2) {
      const [x, y] = plot.points.slice(i, i + 2);
      // Height counts for less, so that the foot of a stem finds it too.
      const distance = Math.hypot(to.x(x) - offsetX, (to.y(y) - offsetY) / 8);
      if (distance < leastDistance) {
        leastDistance = distance;
        nearest = { plot, x, y };
      }
    }
  }
  return nearest;
}

/**
 * Axes around some shapes. It is drawn again whenever its width changes, so that its text is never
 * scaled.
 * @param {Axis} xAxis
 * @param {Axis} yAxis
 * @param {(to: Projection) => SVGElement[]} shapesOf
 */
export function chartFrame(xAxis, yAxis, shapesOf) {
  const { left, right, top, bottom } = CHART_MARGIN;
  const chart = shape("svg", { class: "chart", height: CHART_HEIGHT });
  const frame = element("div", "chart-frame", chart);
  frame.tabIndex = 0;
  frame.role = "application";
  frame.ariaLabel = `${yAxis.title} against ${xAxis.title}; use the arrow keys`;
  let width = 0;
  /** @type {Projection} */
  const to = {
    x: (value) => left + xAxis.place(value) * (width - left - right),
    y: (value) => top + (1 - yAxis.place(value)) * (CHART_HEIGHT - top - bottom),
  };
  new ResizeObserver(() => {
    width = frame.clientWidth;
    chart.replaceChildren(...axisShapes(xAxis, yAxis, to, width), ...shapesOf(to));
  }).observe(frame);
  frame.addEventListener("pointerleave", hideTooltip);
  frame.addEventListener("blur", hideTooltip);
  return { frame, to };
}

/**
 * The arrow keys step through the last plot's points, and Enter clicks one.
 * @param {HTMLElement} frame
 * @param {Plot} plot
 * @param {Projection} to
 * @param {SVGElement} cursor
 */
function listenToChartKeys(frame, plot, to, cursor) {
  const count = plot.points.length / 2;
  /** @type {Record<string, number>} */
  const steps = { ArrowLeft: -1, ArrowRight: 1, Home: -count, End: count };
  let index = -1;
  frame.addEventListener("keydown", (event) => {
    if (event.key in steps && count) {
      event.preventDefault();
      index = clamp(index + steps[event.key], 0, count - 1);
      const [x, y] = plot.points.slice(2 * index);
      const box = frame.getBoundingClientRect();
      cursor.setAttribute("d", `M${to.x(x)} ${to.y(y)}h0`);
      showTooltip({ clientX: box.x + to.x(x), clientY: box.y + to.y(y) }, plot.describe(x, y));
    } else if (event.key === "Enter" && index >= 0) {
      plot.onClick?.(plot.points[2 * index], plot.points[2 * index + 1]);
    }
  });
  frame.addEventListener("blur", () => cursor.removeAttribute("d"));
}

/**
 * @param {Axis} xAxis
 * @param {Axis} yAxis
 * @param {Plot[]} plots
 */
export function lineChart(xAxis, yAxis, plots) {
  const cursor = shape("path", { class: "series cursor" });
  const { frame, to } = chartFrame(xAxis, yAxis, (projection) => [
    ...plots.flatMap((plot) => plotShapes(plot, projection)),
    cursor,
  ]);
  frame.addEventListener("pointermove", (event) => {
    const point = nearestPoint(plots, to, event);
    frame.style.cursor = point?.plot.onClick ? "pointer" : "";
    if (point) {
      showTooltip(event, point.plot.describe(point.x, point.y));
    } else {
      hideTooltip();
    }
  });
  frame.addEventListener("click", (event) => {
    const point = nearestPoint(plots, to, event);
    point?.plot.onClick?.(point.x, point.y);
  });
  listenToChartKeys(frame, plots[plots.length - 1], to, cursor);
  return frame;
}
