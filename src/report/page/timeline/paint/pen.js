// Boxes and text on the timeline's canvas.
import { contextOf } from "./strip.js";

export class Pen {
  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.context = contextOf(canvas);
    /** @type {Map<string, number>} */
    this.textWidths = new Map();
  }

  /**
   * @param {string} colour
   * @param {[x: number, y: number, width: number, height: number]} place
   */
  box(colour, ...place) {
    this.context.fillStyle = colour;
    this.context.fillRect(...place);
  }

  /** @param {string} text */
  widthOf(text) {
    let width = this.textWidths.get(text);
    if (width === undefined) {
      width = this.context.measureText(text).width;
      this.textWidths.set(text, width);
    }
    return width;
  }

  /**
   * Writes as much of the text as there is room for.
   * @param {string} colour
   * @param {string} text
   * @param {number} x
   * @param {number} y
   * @param {number} room
   * @param {number} endShare how much of a text that is cut comes from its end
   */
  write(colour, text, x, y, room, endShare = 0) {
    const width = this.widthOf(text);
    const length = Math.floor((text.length * room) / width) - 2;
    if (width <= room || length > 1) {
      const endLength = Math.floor(length * endShare);
      const cut = () =>
        `${text.slice(0, length - endLength)}…${text.slice(text.length - endLength)}`;
      this.context.fillStyle = colour;
      this.context.fillText(width <= room ? text : cut(), x, y, room);
    }
  }
}
