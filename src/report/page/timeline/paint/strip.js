// Paints one lane as a single row of pixels, and stretches that to the lane's height.
//
// A lane may have a hundred thousand items in view, and a rectangle for each would take far too
// long. Where several share a pixel, the longest gives the colour, and the share of the pixel that
// they fill gives its strength. A search's matches come before all others.
import { FIXED_COLOURS, GC_COLOUR, GREY } from "../../common/theme.js";

const MATCH_WEIGHT = 1e6;
const LEAST_OPACITY = 0.5;
const UNMATCHED_OPACITY = 0.2;
/** In pixels: an item this wide gives up its last whole one, to stand apart from the next. */
const LEAST_PARTED_WIDTH = 8;

/** @param {string} colour as #rrggbb */
function channelsOf(colour) {
  return [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16));
}

/** @param {HTMLCanvasElement} canvas */
export function contextOf(canvas) {
  const context = canvas.getContext("2d");
  if (!context) {
    throw new Error("this browser cannot draw on a canvas");
  }
  return context;
}

export class Strip {
  /**
   * @param {import("../scene.js").Scene} scene
   * @param {number} length in the device's pixels
   */
  constructor(scene, length) {
    this.scene = scene;
    this.palette = [...FIXED_COLOURS, scene.theme.gc, scene.theme.quiet].map(channelsOf);
    this.length = length;
    this.colours = new Uint8Array(length);
    this.weights = new Float32Array(length);
    this.filled = new Float32Array(length);
    this.image = new ImageData(length, 1);
    this.canvas = document.createElement("canvas");
    this.canvas.width = length;
    this.canvas.height = 1;
    this.context = contextOf(this.canvas);
  }

  /** @param {import("../items.js").Lane} lane */
  gather(lane) {
    const { items, view, marks } = this.scene;
    const { colours, weights, filled, length } = this;
    const { startNs, endNs, colour, busyShare } = items;
    const { fromNs, toNs } = view;
    const scale = length / view.spanNs;
    const { end } = lane;
    weights.fill(0);
    filled.fill(0);
    for (let item = items.firstFrom(lane, fromNs); item < end && startNs[item] <= toNs; item++) {
      const left = startNs[item] > fromNs ? (startNs[item] - fromNs) * scale : 0;
      const right = endNs[item] < toNs ? (endNs[item] - fromNs) * scale : length;
      const width = right - left;
      const fill = (width < 1 ? width : 1) * busyShare[item];
      const weight = 1 + width + (marks !== null && marks[item] ? MATCH_WEIGHT : 0);
      const stop = width < LEAST_PARTED_WIDTH ? right : Math.floor(right) - 1;
      let x = left < length ? left | 0 : length - 1;
      do {
        filled[x] += fill;
        if (weight > weights[x]) {
          weights[x] = weight;
          colours[x] = colour[item];
        }
      } while (++x < stop);
    }
  }

  /**
   * @param {number} x
   * @param {number} colour
   * @param {number} opacity
   */
  setPixel(x, colour, opacity) {
    const pixels = this.image.data;
    const channels = this.palette[colour];
    pixels[4 * x] = channels[0];
    pixels[4 * x + 1] = channels[1];
    pixels[4 * x + 2] = channels[2];
    pixels[4 * x + 3] = 255 * opacity;
  }

  /**
   * The lane's items, in their colours.
   * @param {import("../items.js").Lane} lane
   */
  ofItems(lane) {
    this.gather(lane);
    const isSearching = this.scene.marks !== null;
    for (let x = 0; x < this.length; x++) {
      if (!this.weights[x]) {
        this.setPixel(x, GREY, 0);
      } else if (!isSearching) {
        const opacity = LEAST_OPACITY + (1 - LEAST_OPACITY) * this.filled[x];
        this.setPixel(x, this.colours[x], opacity);
      } else if (this.weights[x] >= MATCH_WEIGHT) {
        this.setPixel(x, this.colours[x], 1);
      } else {
        this.setPixel(x, GREY, UNMATCHED_OPACITY);
      }
    }
    this.context.putImageData(this.image, 0, 0);
    return this.canvas;
  }

  /**
   * A wash to lay over the tracks that the lane's pauses stop.
   * @param {import("../items.js").Lane} lane
   * @param {number} opacity
   */
  ofPauses(lane, opacity) {
    this.gather(lane);
    for (let x = 0; x < this.length; x++) {
      this.setPixel(x, GC_COLOUR, opacity * Math.min(this.filled[x], 1));
    }
    this.context.putImageData(this.image, 0, 0);
    return this.canvas;
  }
}
