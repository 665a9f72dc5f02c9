// Draws a counter's track.
import { ROW_PADDING } from "../rows.js";

/** @param {import("../../data.js").Counter} counter */
export function counterRange({ samples: { points } }) {
  let low = Infinity;
  let high = -Infinity;
  for (let i = 1; i < points.length; i += 2) {
    low = Math.min(low, points[i]);
    high = Math.max(high, points[i]);
  }
  return [low, high];
}

/**
 * A value holds until the next one. Each column of pixels shows the highest in it.
 * @param {import("./pen.js").Pen} pen
 * @param {import("../scene.js").Scene} scene
 * @param {import("../../data.js").Counter} counter
 * @param {number} y
 * @param {number} height
 */
export function paintCounter({ context }, { view, theme }, counter, y, height) {
  const { points } = counter.samples;
  const [low, high] = counterRange(counter);
  const base = Math.min(low, 0);
  const scale = (height - ROW_PADDING - 1) / (high - base || 1);
  context.fillStyle = theme.accent;
  context.globalAlpha = 0.55;
  let next = 0;
  for (let x = view.gutter; x < view.width; x++) {
    while (next < points.length && points[next] < view.timeAt(x)) {
      next += 2;
    }
    let value = next ? points[next - 1] : -Infinity;
    for (; next < points.length && points[next] <= view.timeAt(x + 1); next += 2) {
      value = Math.max(value, points[next + 1]);
    }
    if (value > -Infinity) {
      const barHeight = 1 + Math.round((value - base) * scale);
      context.fillRect(x, y + height - ROW_PADDING - barHeight, 1, barHeight);
    }
  }
  context.globalAlpha = 1;
}
