// What the timeline's search understands.
//
// A query is terms with " && " between them, which must all hold. A term finds the items that have
// it in their name, category, track, keys or values, in any case. If it looks like `key = value`, or
// has another comparison, it also finds the items for which that is true. A value in double quotes
// is a JSON string, and must match exactly.
import { formatOptionTime, parseTime } from "../common/format.js";

/**
 * @typedef {import("./items.js").Items} Items
 * @typedef {import("./items.js").Lane} Lane
 */

/** @type {Record<string, (a: number, b: number) => boolean>} */
const COMPARISONS = {
  "=": (a, b) => a === b,
  "!=": (a, b) => a !== b,
  "<": (a, b) => a < b,
  "<=": (a, b) => a <= b,
  ">": (a, b) => a > b,
  ">=": (a, b) => a >= b,
};

/**
 * Keys that every item has. A value of the same key is found as well.
 * @type {Map<string, (items: Items, item: number, lane: Lane) => number>}
 */
const TEXT_FIELDS = new Map([
  ["name", (items, item) => items.nameText(item)],
  ["category", (items, item) => items.categoryText(item)],
  ["track", (items, item, lane) => items.data.own_track[item] || lane.group.title],
]);

/** @type {Map<string, (items: Items, item: number) => number>} */
const TIME_FIELDS = new Map([
  ["start", (items, item) => (items.isBlock(item) ? NaN : items.startNs[item])],
  ["duration", (items, item) => (items.isFinished(item) ? items.data.duration_ns[item] : NaN)],
]);

/** @param {string} query */
function splitTerms(query) {
  const terms = [""];
  for (const [token] of query.matchAll(/"(?:[^"\\]|\\.)*"| && |./gs)) {
    if (token === " && ") {
      terms.push("");
    } else {
      terms[terms.length - 1] += token;
    }
  }
  return terms.map((term) => term.trim()).filter(Boolean);
}

/**
 * Null unless it is a JSON string.
 * @param {string} text
 * @returns {?string}
 */
function unquote(text) {
  try {
    return text.startsWith('"') ? JSON.parse(text) : null;
  } catch {
    return null;
  }
}

/** @param {string} text */
function numberIn(text) {
  return text.trim() ? Number(text) : NaN;
}

/**
 * @param {string} relation
 * @param {string} wanted
 * @returns {(text: string) => boolean}
 */
function textTest(relation, wanted) {
  const number = numberIn(wanted);
  if (relation !== "=" && relation !== "!=") {
    return (text) => COMPARISONS[relation](numberIn(text), number);
  }
  const exact = unquote(wanted);
  const lowered = wanted.toLowerCase();
  // Two long ids may be one double, so those are compared as text.
  const isNumber = Math.abs(number) <= Number.MAX_SAFE_INTEGER;
  const equals = (/** @type {string} */ text) =>
    exact === null
      ? text.toLowerCase() === lowered || (isNumber && numberIn(text) === number)
      : text === exact;
  return (text) => equals(text) === (relation === "=");
}

/**
 * @param {Items} items
 * @param {Uint8Array} marks
 * @param {(item: number, lane: Lane) => boolean} holds
 */
function markItems(items, marks, holds) {
  for (const lane of items.lanes) {
    for (let item = lane.first; item < lane.end; item++) {
      marks[item] ||= Number(holds(item, lane));
    }
  }
}

/**
 * @param {Items} items
 * @param {Uint8Array} marks
 * @param {(key: number, value: number) => boolean} holds
 */
function markValues({ data: { values } }, marks, holds) {
  for (let i = 0; i < values.length; i += 3) {
    marks[values[i]] ||= Number(holds(values[i + 1], values[i + 2]));
  }
}

/**
 * @param {Items} items
 * @param {Uint8Array} marks
 * @param {string[]} comparison its key, relation and value
 */
function markComparison(items, marks, [key, relation, value]) {
  const loweredKey = key.toLowerCase();
  const isKey = items.strings.map((text) => text.toLowerCase() === loweredKey);
  const passes = items.strings.map(textTest(relation, value));
  const textOf = TEXT_FIELDS.get(loweredKey);
  const timeOf = TIME_FIELDS.get(loweredKey);
  const ns = parseTime(value);
  if (textOf) {
    markItems(items, marks, (item, lane) => passes[textOf(items, item, lane)]);
  } else if (timeOf && !Number.isNaN(ns)) {
    markItems(items, marks, (item) => COMPARISONS[relation](timeOf(items, item), ns));
  } else if (loweredKey === "kind") {
    const isKind = textTest(relation, value);
    const kindOf = (/** @type {Lane} */ { content, group }) =>
      content === "spans" ? (group.kind === "async" ? "async" : "span") : content.slice(0, -1);
    const lanes = new Set(items.lanes.filter((lane) => isKind(kindOf(lane))));
    markItems(items, marks, (_, lane) => lanes.has(lane));
  }
  // A quoted name is how the page itself asks for spans, which a value called "name" must not join.
  if (!textOf || unquote(value) === null) {
    markValues(items, marks, (keyText, valueText) => isKey[keyText] && passes[valueText]);
  }
}

/**
 * @param {Items} items
 * @param {string} term
 */
function marksOfTerm(items, term) {
  const marks = new Uint8Array(items.length);
  const lowered = term.toLowerCase();
  const holds = items.strings.map((text) => text.toLowerCase().includes(lowered));
  const fields = [...TEXT_FIELDS.values()];
  markItems(items, marks, (item, lane) => fields.some((field) => holds[field(items, item, lane)]));
  markValues(items, marks, (key, value) => holds[key] || holds[value]);
  const comparison = /^(.+?)\s*(!=|<=|>=|=|<|>)\s*(.*)$/s.exec(term);
  if (comparison) {
    markComparison(items, marks, comparison.slice(1));
  }
  return marks;
}

/**
 * 1 for each item that the query finds; null for an empty query.
 * @param {Items} items
 * @param {string} query
 */
export function marksOfQuery(items, query) {
  const [first, ...others] = splitTerms(query).map((term) => marksOfTerm(items, term));
  return first?.map((mark, item) => Number(mark && others.every((marks) => marks[item]))) ?? null;
}

/**
 * A query for the spans of one name, and whatever else is given. Ranges leave out their upper end.
 * @param {{name: string, category?: string, kind?: string, start?: number[], duration?: number[]}} of
 */
export function queryOfSpans({ name, category, kind, start, duration }) {
  /** @type {(key: string, range?: number[]) => string[]} */
  const within = (key, range) =>
    range?.map((ns, end) => `${key} ${end ? "<" : ">="} ${formatOptionTime(ns)}`) ?? [];
  return [
    `name = ${JSON.stringify(name)}`,
    ...(category === undefined ? [] : [`category = ${JSON.stringify(category)}`]),
    ...(kind ? [`kind = ${kind}`] : []),
    ...within("duration", duration),
    ...within("start", start),
  ].join(" && ");
}

/**
 * A query for a value, which reads as the page prints it wherever that is not ambiguous.
 * @param {string} key
 * @param {string} relation
 * @param {string} value
 */
export function queryOfValue(key, relation, value) {
  const isPlain = value === value.trim() && !/["\n\r]| && /.test(value);
  return `${key} ${relation} ${isPlain ? value : JSON.stringify(value)}`;
}
