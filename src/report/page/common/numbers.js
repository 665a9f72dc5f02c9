// Small questions about numbers and ordered lists.

/**
 * The first number from `low` up to `high` for which `isPast` holds, or `high`.
 * @param {number} low
 * @param {number} high
 * @param {(index: number) => boolean} isPast
 */
export function bisect(low, high, isPast) {
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (isPast(middle)) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return low;
}

/**
 * @param {number} value
 * @param {number} least
 * @param {number} most
 */
export function clamp(value, least, most) {
  return Math.max(least, Math.min(value, most));
}

/**
 * @template Item
 * @param {Item[]} list
 * @param {(item: Item) => ?number | undefined} amountOf
 */
export function sumOf(list, amountOf) {
  return list.reduce((sum, item) => sum + (amountOf(item) ?? 0), 0);
}

/**
 * By nearest rank, as the command takes them.
 * @param {ArrayLike<number>} sorted
 * @param {number} percent
 */
export function percentile(sorted, percent) {
  return sorted.length ? sorted[Math.ceil((sorted.length * percent) / 100) - 1] : null;
}
