// Light and dark, and the colours of span names.
import { byId } from "./dom.js";

/** @typedef {Record<"card" | "band" | "line" | "text" | "quiet" | "accent" | "gc", string>} Theme */

// From Paul Tol's light scheme, which is made for colour-blind readers and for dark labels. Its
// orange is left out, as too near the collector's colour.
export const SPAN_COLOURS = [
  "#77aadd",
  "#44bb99",
  "#eedd88",
  "#ffaabb",
  "#99ddff",
  "#bbcc33",
  "#aab4c4",
  "#aaaa00",
];
/** Two more indexes, for the theme's own colours. */
export const GC_COLOUR = SPAN_COLOURS.length;
export const GREY = GC_COLOUR + 1;
export const LABEL_COLOUR = "#14181d";

/**
 * An index into SPAN_COLOURS. Texts are numbered in the order of the table, so the names with the
 * most time all differ.
 * @param {import("./data.js").Text} name
 */
export function colourOfName(name) {
  return (name + SPAN_COLOURS.length - 1) % SPAN_COLOURS.length;
}

/** @returns {Theme} */
export function currentTheme() {
  const style = getComputedStyle(document.documentElement);
  const colour = (/** @type {string} */ name) => style.getPropertyValue(`--${name}`).trim();
  return {
    card: colour("card"),
    band: colour("band"),
    line: colour("line"),
    text: colour("text"),
    quiet: colour("quiet"),
    accent: colour("accent"),
    gc: colour("gc"),
  };
}

/** @param {boolean} isDark */
function applyTheme(isDark) {
  document.documentElement.dataset.theme = isDark ? "dark" : "light";
  byId("theme").textContent = isDark ? "Light theme" : "Dark theme";
  dispatchEvent(new Event("themechange"));
}

export function setUpTheme() {
  const preference = matchMedia("(prefers-color-scheme: dark)");
  applyTheme(preference.matches);
  preference.addEventListener("change", () => applyTheme(preference.matches));
  byId("theme").addEventListener("click", () => {
    applyTheme(document.documentElement.dataset.theme !== "dark");
  });
}
