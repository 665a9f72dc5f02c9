// What a thread's state adds to the panel: the lock's holder, and page faults.
import { joined, linkButton, titledFacts } from "../../common/dom.js";
import { formatCount } from "../../common/format.js";

/** @typedef {import("../timeline.js").Timeline} Timeline */

/**
 * "janitor (4107), in compact", if the item is a wait for a lock whose holder is known.
 * @param {Timeline} timeline
 * @param {number} item
 * @param {number} origin stays in view when the link is followed
 */
export function holderOf(timeline, item, origin) {
  const { items } = timeline.scene;
  const [, , holder, span] = items.data.states.find(([own]) => own === item) ?? [];
  if (!holder) {
    return null;
  }
  const parts = [items.strings[holder]];
  return span === null || span === undefined
    ? joined(parts, "")
    : joined(
        [...parts, linkButton(() => timeline.reveal(span, origin), items.name(span))],
        ", in ",
      );
}

/**
 * @param {Timeline} timeline
 * @param {number} item
 */
export function stateFacts(timeline, item) {
  const [, pageFaults] = timeline.scene.items.data.states.find(([own]) => own === item) ?? [];
  const holder = holderOf(timeline, item, item);
  /** @type {[string, import("../../common/dom.js").Child][]} */
  const found = holder ? [["Held by", holder]] : [];
  if (pageFaults) {
    found.push(["Page faults", formatCount(pageFaults)]);
  }
  return titledFacts("State", found);
}
