// Light and dark, and the colours of span names.
import { addSetting, remember } from "./address.js";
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
/**
 * What a thread was doing. Waits that are part of a normal life are grey.
 * @type {Record<string, string>}
 */
export const STATE_COLOURS = {
  running: "#7fc97f",
  cpu_wait: "#f2c14e",
  lock: "#e08bc0",
  io: "#b0a0f0",
  sleep: "#cfd4db",
  blocked: "#b9c0ca",
  off_cpu: "#b9c0ca",
};
/** An item's colour is an index into this list, or one of the two indexes after it. */
export const FIXED_COLOURS = [...SPAN_COLOURS, ...Object.values(STATE_COLOURS)];
export const GC_COLOUR = FIXED_COLOURS.length;
export const GREY = GC_COLOUR + 1;
export const LABEL_COLOUR = "#14181d";

/**
 * An index into SPAN_COLOURS. Texts are numbered in the order of the table, so the names with the
 * most time all differ.
 * @param {import("../data.js").Text} name
 */
export function colourOfName(name) {
  return (name + SPAN_COLOURS.length - 1) % SPAN_COLOURS.length;
}

/** @param {string} activity a key of STATE_COLOURS */
export function colourOfState(activity) {
  return SPAN_COLOURS.length + Object.keys(STATE_COLOURS).indexOf(activity);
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

/** The theme is the system's until the reader chooses one. */
export function setUpTheme() {
  const preference = matchMedia("(prefers-color-scheme: dark)");
  const root = document.documentElement;
  let chosen = "";

  /** @param {string} theme */
  function choose(theme) {
    chosen = ["light", "dark"].includes(theme) ? theme : "";
    root.dataset.theme = chosen || (preference.matches ? "dark" : "light");
    byId("theme").textContent = root.dataset.theme === "dark" ? "Light theme" : "Dark theme";
    dispatchEvent(new Event("themechange"));
  }

  choose("");
  addSetting("theme", () => chosen, choose);
  preference.addEventListener("change", () => choose(chosen));
  byId("theme").addEventListener("click", () => {
    choose(root.dataset.theme === "dark" ? "light" : "dark");
    remember("");
  });
}
