// Bar lists and line charts. Every axis has a title, and every tick a unit.
import { clipped, element, hideTooltip, shape, showTooltip } from "./dom.js";
import {
  formatBytes,
  formatExactTime,
  formatShare,
  multiplesBetween,
  roundStep,
} from "./format.js";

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
const MAX_DOTS_ON_LINE = 60;
const POINTER_REACH = 30;

/** @param {{label: string, share: number, figure: string, className?: string}[]} rows */
export function barList(rows) {
  const largest = Math.max(...rows.map(({ share }) => share));
  const cells = rows.flatMap(({ label, share, figure, className = "" }) => {
    const bar = element("div", `bar ${className}`);
    bar.style.width = share > 0 ? `max(2px, ${(100 * share) / largest}%)` : "0";
    const percent = element("span", "number quiet", formatShare(share));
    return [clipped(label), bar, element("span", "number", figure), percent];
  });
  return element("div", "bars", ...cells);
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
  const upright = `translate(10 ${(top + floor) / 2}) rotate(-90)`;
  return [
    ...yAxis.ticks.flatMap((tick) => [
      shape("path", { class: "grid", d: `M${left} ${to.y(tick)}H${width - right}` }),
      shape("text", { x: left - 8, y: to.y(tick) + 4, "text-anchor": "end" }, yAxis.label(tick)),
    ]),
    ...xAxis.ticks.flatMap((tick) => [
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
 * Drawn again whenever its width changes, so that its text is never scaled.
 * @param {Axis} xAxis
 * @param {Axis} yAxis
 * @param {Plot[]} plots
 */
export function lineChart(xAxis, yAxis, plots) {
  const { left, right, top, bottom } = CHART_MARGIN;
  const label = `${yAxis.title} against ${xAxis.title}`;
  const chart = shape("svg", { class: "chart", height: CHART_HEIGHT, "aria-label": label });
  const frame = element("div", "", chart);
  let width = 0;
  /** @type {Projection} */
  const to = {
    x: (value) => left + xAxis.place(value) * (width - left - right),
    y: (value) => top + (1 - yAxis.place(value)) * (CHART_HEIGHT - top - bottom),
  };
  new ResizeObserver(() => {
    width = frame.clientWidth;
    const series = plots.flatMap((plot) => plotShapes(plot, to));
    chart.replaceChildren(...axisShapes(xAxis, yAxis, to, width), ...series);
  }).observe(frame);

  chart.addEventListener("pointerleave", hideTooltip);
  chart.addEventListener("pointermove", (event) => {
    const point = nearestPoint(plots, to, event);
    chart.style.cursor = point?.plot.onClick ? "pointer" : "";
    if (point) {
      showTooltip(event, point.plot.describe(point.x, point.y));
    } else {
      hideTooltip();
    }
  });
  chart.addEventListener("click", (event) => {
    const point = nearestPoint(plots, to, event);
    point?.plot.onClick?.(point.x, point.y);
  });
  return frame;
}
