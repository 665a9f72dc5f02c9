// Statistics for each span name, with histograms. They cover every span, drawn or merged.
import { barList } from "./chart.js";
import { button, byId, element, hideSection, note, shape } from "./dom.js";
import { counted, formatCount, formatDuration, formatExactTime } from "./format.js";
import { SPAN_COLOURS, colourOfName } from "./theme.js";

/** @typedef {import("./data.js").TableRow} TableRow */

const FIRST_TABLE_ROWS = 200;
const SPARKLINE = { width: 168, height: 18 };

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

/** @param {TableRow} row */
function histogramBars({ histogram, count }) {
  return barList(
    histogram.map(([lowNs, highNs, inBucket]) => ({
      label: `${formatExactTime(lowNs)} to ${formatExactTime(highNs)}`,
      share: inBucket / count,
      figure: counted(inBucket, "span"),
    })),
  );
}

class SpanTable {
  /**
   * @param {import("./data.js").Data} data
   * @param {import("./timeline.js").Timeline} timeline
   */
  constructor({ table, strings }, timeline) {
    this.rows = table.rows;
    this.strings = strings;
    this.timeline = timeline;
    this.columns = FIGURE_COLUMNS.filter(({ key }) => table.rows.some((row) => row[key]));
    /** All histograms share one scale: these are the low ends of its buckets. */
    this.scale = [...new Set(table.rows.flatMap((row) => row.histogram.map(([lowNs]) => lowNs)))];
    this.scale.sort((a, b) => a - b);
    this.filter = "";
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
      const sorter = button("link", () => this.sortBy(key), title);
      const cell = element("th", className, sorter);
      this.headings.set(key, cell);
      return cell;
    };
    const highNs = Math.max(0, ...this.rows.map((row) => row.histogram.at(-1)?.[1] ?? 0));
    const range = `${formatExactTime(this.scale[0] ?? 0)} to ${formatExactTime(highNs)}`;
    return element(
      "tr",
      "",
      heading("name", "Name", ""),
      ...this.columns.map(({ key, title }) => heading(key, title, "number")),
      element("th", "", `${range}, log scale`),
    );
  }

  /** @param {keyof TableRow} key */
  sortBy(key) {
    this.descends = key === this.sortKey ? !this.descends : key !== "name";
    this.sortKey = key;
    this.refresh();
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

  /**
   * Heights go by the square root, so that a thin tail shows beside the bulk.
   * @param {TableRow} row
   */
  sparkline({ histogram }) {
    const { width, height } = SPARKLINE;
    const step = width / this.scale.length;
    const most = Math.max(...histogram.map(([, , count]) => count));
    const bars = histogram.map(([lowNs, , count]) => {
      const barHeight = count ? Math.max(2, height * Math.sqrt(count / most)) : 0;
      return `M${step * this.scale.indexOf(lowNs)} ${height}v${-barHeight}h${step - 1}V${height}z`;
    });
    return shape("svg", { class: "sparkline", width, height }, shape("path", { d: bars.join("") }));
  }

  /** @param {TableRow} row */
  openedRow(row) {
    const find = () => this.timeline.showName(this.strings[row.name]);
    const cell = element("td", "", histogramBars(row), button("link", find, "Show the longest"));
    cell.colSpan = this.columns.length + 2;
    return element("tr", "opened", cell);
  }

  /** @param {TableRow} row */
  spanRow(row) {
    const swatch = element("span", "swatch");
    swatch.style.background = SPAN_COLOURS[colourOfName(row.name)];
    const kind = [this.strings[row.category], row.async ? "async" : ""].filter(Boolean).join(", ");
    const name = element("button", "link", this.strings[row.name]);
    name.ariaExpanded = "false";
    name.title = this.strings[row.name];
    const line = element(
      "tr",
      "span",
      element("td", "name clipped", swatch, name, element("span", "quiet", kind)),
      ...this.columns.map(({ key, format }) =>
        element("td", "number", format(/** @type {?number} */ (row[key]))),
      ),
      element("td", "", this.sparkline(row)),
    );
    line.addEventListener("click", () => {
      const wasOpen = name.ariaExpanded === "true";
      name.ariaExpanded = String(!wasOpen);
      if (wasOpen) {
        line.nextElementSibling?.remove();
      } else {
        line.after(this.openedRow(row));
      }
    });
    return line;
  }

  refresh() {
    for (const [key, heading] of this.headings) {
      const order = this.descends ? "descending" : "ascending";
      heading.ariaSort = key === this.sortKey ? order : null;
    }
    const rows = this.rows.filter(({ name, category }) =>
      [name, category].some((text) => this.strings[text].toLowerCase().includes(this.filter)),
    );
    rows.sort((a, b) => (this.descends ? this.compare(b, a) : this.compare(a, b)));
    this.body.replaceChildren(...rows.slice(0, this.limit).map((row) => this.spanRow(row)));
    this.footing.replaceChildren(
      rows.length ? "Click a row for its histogram. " : "No name matches.",
    );
    if (rows.length > this.limit) {
      const showAll = () => {
        this.limit = Infinity;
        this.refresh();
      };
      this.footing.append(button("link", showAll, `Show all ${formatCount(rows.length)} rows`));
    }
  }
}

/**
 * @param {import("./data.js").Data} data
 * @param {import("./timeline.js").Timeline} timeline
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
  const filter = /** @type {HTMLInputElement} */ (byId("filter"));
  filter.addEventListener("input", () => {
    table.filter = filter.value.trim().toLowerCase();
    table.refresh();
  });
}
