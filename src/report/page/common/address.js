// Keeps the view in the URL's fragment, so that it survives a reload, can be sent to a colleague,
// and can be undone with Back.
//
// Each part of the page registers its settings, and calls remember() when it has changed one.

/**
 * @typedef {object} Setting
 * @property {() => string} read empty while it has its default
 * @property {(text: string) => void} write must cope with any text
 */

/** Changes of one kind that follow each other more closely than this are one step of history. */
const GESTURE_PAUSE_MS = 1000;
/** Browsers refuse a page that changes its history much more often. */
const REPLACE_INTERVAL_MS = 350;
/** A gesture that is never a step of its own. */
export const MINOR_CHANGE = "minor";

/** @type {Map<string, Setting>} */
const addressSettings = new Map();
const addressState = {
  fragment: "",
  /** The section in which the latest change was made. */
  section: "",
  /** As of the last scroll event, so not yet moved by the change that is being recorded. */
  scrollY: 0,
  timer: 0,
  gesture: "",
  gestureMs: 0,
  isRestoring: true,
  /** @type {?string} the gesture of a change that is yet to be recorded */
  pendingGesture: null,
};

/**
 * Settings are restored in the order in which they were added.
 * @param {string} key
 * @param {Setting["read"]} read
 * @param {Setting["write"]} write
 */
export function addSetting(key, read, write) {
  addressSettings.set(key, { read, write });
}

/**
 * The numbers in a setting such as "3,17", or none if it holds anything else.
 * @param {string} text
 */
export function parseNumbers(text) {
  const numbers = text ? text.split(",").map(Number) : [];
  return numbers.every(Number.isFinite) ? numbers : [];
}

function currentFragment() {
  const pairs = [...addressSettings].map(([key, { read }]) => [key, read()]);
  const query = new URLSearchParams([["at", addressState.section], ...pairs].filter(([, v]) => v));
  return `#${query.toString().replaceAll("%2C", ",")}`;
}

function replaceEntry() {
  clearTimeout(addressState.timer);
  addressState.timer = 0;
  history.replaceState({ scrollY: addressState.scrollY }, "", addressState.fragment || null);
}

function replaceEntrySoon() {
  addressState.timer ||= setTimeout(replaceEntry, REPLACE_INTERVAL_MS);
}

function recordChange() {
  const gesture = addressState.pendingGesture ?? "";
  const fragment = currentFragment();
  addressState.pendingGesture = null;
  if (fragment === addressState.fragment) {
    return;
  }
  const isRecent = performance.now() - addressState.gestureMs < GESTURE_PAUSE_MS;
  if (gesture === MINOR_CHANGE || (gesture && gesture === addressState.gesture && isRecent)) {
    replaceEntrySoon();
  } else {
    replaceEntry();
    history.pushState({ scrollY }, "", fragment);
    addressState.gesture = gesture;
  }
  addressState.fragment = fragment;
  addressState.gestureMs = performance.now();
}

/**
 * All the changes that one event brings about become one step of history.
 * @param {string} section where a reader of the URL should begin; "" to leave that as it is
 * @param {string} gesture names a run of small changes, such as a pan or typing
 */
export function remember(section, gesture = "") {
  if (addressState.isRestoring) {
    return;
  }
  addressState.section = section || addressState.section;
  if (addressState.pendingGesture === null) {
    queueMicrotask(recordChange);
  }
  if (addressState.pendingGesture !== "") {
    addressState.pendingGesture = gesture;
  }
}

function restoreAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  clearTimeout(addressState.timer);
  Object.assign(addressState, { timer: 0, gesture: "", isRestoring: true });
  addressState.fragment = location.hash;
  addressState.section = given.get("at") ?? "";
  for (const [key, { read, write }] of addressSettings) {
    const text = given.get(key) ?? "";
    if (text !== read()) {
      write(text);
    }
  }
  addressState.isRestoring = false;
  // Charts get their size in the first frame.
  const knownY = history.state?.scrollY;
  requestAnimationFrame(() => {
    if (knownY === undefined) {
      document.getElementById(addressState.section)?.scrollIntoView();
    } else {
      scrollTo(0, knownY);
    }
  });
}

/** To be called once, when every setting has been added. */
export function followAddress() {
  history.scrollRestoration = "manual";
  addEventListener("popstate", restoreAddress);
  addEventListener("scroll", () => {
    addressState.scrollY = scrollY;
    replaceEntrySoon();
  });
  for (const link of document.querySelectorAll("nav a")) {
    link.addEventListener("click", (event) => {
      const section = document.querySelector(link.getAttribute("href") ?? "");
      if (section instanceof HTMLElement) {
        event.preventDefault();
        section.scrollIntoView();
        section.focus({ preventScroll: true });
        remember(section.id);
      }
    });
  }
  restoreAddress();
}
