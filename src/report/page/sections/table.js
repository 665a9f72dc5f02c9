// Statistics for each span name, with histograms. They cover every span, drawn or merged.
import { addSetting, parseNumbers, remember } from "../common/address.js";
import { byId, element, hideSection, linkButton, note, onEscape, refill } from "../common/dom.js";
import { counted, formatCount, formatDuration, formatExactTime } from "../common/format.js";
import { SPAN_COLOURS, colourOfName } from "../common/theme.js";
import { histogramPanel, sparkline, sparklineScale } from "./histogram.js";

/** @typedef {import("../data.js").TableRow} TableRow */

const FIRST_TABLE_ROWS = 200;
const FIRST_ORDER = "-total_ns";

/** @type {{key: keyof TableRow, title: string, format: (value: ?number) => string}[]} */
const FIGURE_COLUMNS = [
  { key: "count", title: "Count", format: formatCount },
  { key: "incomplete", title: "Never ended", format: (count) => formatCount(count || null) },
  { key: "total_ns", title: "Total", format: formatDuration },
  { key: "self_ns", title: "Self", format: formatDuration },
  { key: "cpu_ns", title: "CPU", format: formatDuration },
  { key: "p50_ns", title: "p50", format: formatDuration },
  { key: "p90_ns", title: "p90", format: formatDuration },
  { key: "p99_ns", title: "p99", format: formatDuration },
  { key: "max_ns", title: "Max", format: formatDuration },
];

class SpanTable {
  /**
   * @param {import("../data.js").Data} data
   * @param {import("../timeline/timeline.js").Timeline} timeline
   */
  constructor({ table, strings }, timeline) {
    this.rows = table.rows;
    this.strings = strings;
    this.timeline = timeline;
    this.columns = FIGURE_COLUMNS.filter(({ key }) => table.rows.some((row) => row[key]));
    this.scale = sparklineScale(table.rows);
    this.filterBox = /** @type {HTMLInputElement} */ (byId("filter"));
    /** @type {Set<TableRow>} those whose histogram is shown */
    this.opened = new Set();
    /** @type {Map<TableRow, HTMLElement>} */
    this.nameButtons = new Map();
    this.limit = FIRST_TABLE_ROWS;
    /** @type {keyof TableRow} */
    this.sortKey = "total_ns";
    this.descends = true;
    /** @type {Map<keyof TableRow, HTMLElement>} */
    this.headings = new Map();
    this.body = element("tbody");
    this.footing = note();
    this.table = element("table", "", element("thead", "", this.headingRow()), this.body);
  }

  headingRow() {
    /** @type {(key: keyof TableRow, title: string, className: string) => HTMLElement} */
    const heading = (key, title, className) => {
      const sorter = linkButton(() => this.sortBy(key), title);
      const cell = element("th", className, sorter);
      this.headings.set(key, cell);
      return cell;
    };
    const range = [this.scale[0], this.scale.at(-1) ?? 0].map((ns) => formatExactTime(ns));
    return element(
      "tr",
      "",
      heading("name", "Name", ""),
      ...this.columns.map(({ key, title }) => heading(key, title, "number")),
      element("th", "", `${range.join(" to ")}, log scale`),
    );
  }

  /** @param {keyof TableRow} key */
  sortBy(key) {
    this.descends = key === this.sortKey ? !this.descends : key !== "name";
    this.sortKey = key;
    this.refresh();
    remember("table");
  }

  /** "max_ns" or "-max_ns". */
  get order() {
    return (this.descends ? "-" : "") + this.sortKey;
  }

  set order(text) {
    const key = [...this.headings.keys()].find((each) => each === text.replace(/^-/, ""));
    this.sortKey = key ?? "total_ns";
    this.descends = !key || text.startsWith("-");
  }

  /**
   * @param {TableRow} a
   * @param {TableRow} b
   */
  compare(a, b) {
    if (this.sortKey === "name") {
      return this.strings[a.name].localeCompare(this.strings[b.name]);
    }
    return Number(a[this.sortKey] ?? -1) - Number(b[this.sortKey] ?? -1);
  }

  /** @param {TableRow} row */
  openedRow(row) {
    const cell = element("td", "", histogramPanel(this.timeline, row));
    cell.colSpan = this.columns.length + 2;
    const line = element("tr", "opened", cell);
    onEscape(line, () => this.toggle(row));
    return line;
  }

  /**
   * Opens or closes a row's histogram, and leaves the focus on its name.
   * @param {TableRow} row
   */
  toggle(row) {
    if (!this.opened.delete(row)) {
      this.opened.add(row);
    }
    this.refresh();
    this.nameButtons.get(row)?.focus({ preventScroll: true });
    remember("table");
    return true;
  }

  /** @param {TableRow} row */
  spanRow(row) {
    const swatch = element("span", "swatch");
    swatch.style.background = SPAN_COLOURS[colourOfName(row.name)];
    const kind = [this.strings[row.category], row.async ? "async" : ""].filter(Boolean).join(", ");
    const name = element("button", "link", this.strings[row.name]);
    this.nameButtons.set(row, name);
    name.ariaExpanded = String(this.opened.has(row));
    name.title = this.strings[row.name];
    const line = element(
      "tr",
      "span",
      element("td", "name", swatch, name, " ", element("span", "quiet", kind)),
      ...this.columns.map(({ key, format }) =>
        element("td", "number", format(/** @type {?number} */ (row[key]))),
      ),
      element("td", "", sparkline(row, this.scale)),
    );
    line.addEventListener("click", () => this.toggle(row));
    onEscape(line, () => this.opened.has(row) && this.toggle(row));
    return this.opened.has(row) ? [line, this.openedRow(row)] : [line];
  }

  refresh() {
    for (const [key, heading] of this.headings) {
      const order = this.descends ? "descending" : "ascending";
      heading.ariaSort = key === this.sortKey ? order : null;
    }
    const filter = this.filterBox.value.trim().toLowerCase();
    const rows = this.rows.filter(({ name, category }) =>
      [name, category].some((text) => this.strings[text].toLowerCase().includes(filter)),
    );
    rows.sort((a, b) => (this.descends ? this.compare(b, a) : this.compare(a, b)));
    const shown = rows.filter((row, index) => index < this.limit || this.opened.has(row));
    this.body.replaceChildren(...shown.flatMap((row) => this.spanRow(row)));
    const showAll = () => {
      this.limit = Infinity;
      this.refresh();
    };
    const footing = [
      rows.length ? "Click a row for its histogram. " : "No name matches.",
      rows.length > shown.length
        ? linkButton(showAll, `Show all ${counted(rows.length, "row")}`)
        : "",
    ];
    refill(this.footing, footing, () => this.nameButtons.get(rows[FIRST_TABLE_ROWS]));
  }

  addSettings() {
    /** @type {(key: string, read: () => string, write: (text: string) => void) => void} */
    const add = (key, read, write) =>
      addSetting(key, read, (text) => {
        write(text);
        this.refresh();
      });
    add(
      "filter",
      () => this.filterBox.value,
      (text) => (this.filterBox.value = text),
    );
    add(
      "sort",
      () => (this.order === FIRST_ORDER ? "" : this.order),
      (text) => (this.order = text),
    );
    add(
      "open",
      () => [...this.opened].map((row) => this.rows.indexOf(row)).join(),
      (text) =>
        (this.opened = new Set(parseNumbers(text).flatMap((index) => this.rows[index] ?? []))),
    );
  }
}

/**
 * @param {import("../data.js").Data} data
 * @param {import("../timeline/timeline.js").Timeline} timeline
 */
export function showTable(data, timeline) {
  if (!data.table.rows.length) {
    hideSection("table");
    return;
  }
  const table = new SpanTable(data, timeline);
  table.refresh();
  const scroller = element("div", "table-scroller", table.table);
  byId("table").append(element("div", "card flush", scroller), table.footing);
  if (data.table.omitted) {
    const names = counted(data.table.omitted, "name");
    byId("table").append(note(`Left out: ${names} with less time. etch summary lists them all.`));
  }
  table.filterBox.addEventListener("input", () => {
    table.refresh();
    remember("table", "filter");
  });
  onEscape(table.filterBox, () => {
    table.filterBox.value = "";
    table.refresh();
    remember("table");
    return true;
  });
  table.addSettings();
}
