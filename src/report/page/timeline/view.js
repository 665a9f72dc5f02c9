// The part of the timeline that is in view, and how times and rows map onto the canvas.

export const AXIS_HEIGHT = 28;
/** On a canvas narrower than this, titles stand above their tracks and not beside them. */
const LEAST_WIDTH_FOR_GUTTER = 640;

export class View {
  /**
   * @param {number} firstNs the view never leaves these two
   * @param {number} lastNs
   */
  constructor(firstNs, lastNs) {
    // Late in a long trace, doubles are too coarse for the deepest zoom.
    this.leastSpanNs = Math.max(10, lastNs * 1e-13);
    this.firstNs = firstNs;
    this.lastNs = Math.max(lastNs, firstNs + this.leastSpanNs);
    this.fromNs = this.firstNs;
    this.toNs = this.lastNs;
    this.width = 0;
    this.height = 0;
    this.scrollTop = 0;
  }

  /** The width of the column of titles. */
  get gutter() {
    return this.width < LEAST_WIDTH_FOR_GUTTER ? 0 : Math.round(Math.min(240, this.width / 4));
  }

  get plotWidth() {
    return this.width - this.gutter;
  }

  get spanNs() {
    return this.toNs - this.fromNs;
  }

  get pixelNs() {
    return this.spanNs / this.plotWidth;
  }

  /** @param {number} ns */
  xOf(ns) {
    return this.gutter + (ns - this.fromNs) / this.pixelNs;
  }

  /**
   * The same, but never far outside the plot: a canvas is inexact with huge coordinates.
   * @param {number} ns
   */
  nearXOf(ns) {
    return Math.min(Math.max(this.xOf(ns), this.gutter - 10), this.width + 10);
  }

  /** @param {number} x */
  timeAt(x) {
    return this.fromNs + (x - this.gutter) * this.pixelNs;
  }

  /** @param {{top: number, isStuck: boolean}} row */
  yOf({ top, isStuck }) {
    return AXIS_HEIGHT + top - (isStuck ? 0 : this.scrollTop);
  }

  /** @param {number} spanNs */
  allowedSpan(spanNs) {
    return Math.min(Math.max(spanNs, this.leastSpanNs), this.lastNs - this.firstNs);
  }

  /**
   * @param {number} fromNs
   * @param {number} toNs
   */
  show(fromNs, toNs) {
    const spanNs = this.allowedSpan(toNs - fromNs);
    const wantedNs = (fromNs + toNs - spanNs) / 2;
    this.fromNs = Math.max(Math.min(wantedNs, this.lastNs - spanNs), this.firstNs);
    this.toNs = this.fromNs + spanNs;
  }

  /** @param {number} pixels */
  pan(pixels) {
    const shiftNs = pixels * this.pixelNs;
    this.show(this.fromNs + shiftNs, this.toNs + shiftNs);
  }

  /**
   * @param {number} factor above 1 to zoom in
   * @param {number} x stays where it is
   */
  zoom(factor, x = this.gutter + this.plotWidth / 2) {
    const share = Math.max(x - this.gutter, 0) / this.plotWidth;
    const spanNs = this.allowedSpan(this.spanNs / factor);
    const fromNs = this.fromNs + share * (this.spanNs - spanNs);
    this.show(fromNs, fromNs + spanNs);
  }
}
