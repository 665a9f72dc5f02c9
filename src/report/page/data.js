// The data that the command writes into the page. Times are nanoseconds from the trace's start.
// A `Text` is an index into `strings`. What is unknown is null.
import { byId } from "./dom.js";

/**
 * @typedef {number} Text
 *
 * @typedef {object} Data
 * @property {Overview} overview
 * @property {Tail[]} tails as `etch explain --json` gives them
 * @property {Listing<TableRow>} table
 * @property {Listing<FlameRow>} flame depth first
 * @property {Listing<Collector>} collectors
 * @property {Listing<Counter>} counters
 * @property {TimelineData} timeline
 * @property {string[]} strings
 */

/**
 * @template Row
 * @typedef {{rows: Row[], omitted: number}} Listing
 */

/**
 * @typedef {object} Overview
 * @property {string} version
 * @property {number} duration_ns
 * @property {number} from_ns where the selected part of the trace begins
 * @property {number} to_ns
 * @property {boolean} is_selection
 * @property {number} spans
 * @property {number} incomplete
 * @property {number} threads
 * @property {number} dropped
 * @property {number} overwritten
 * @property {number} source_count
 * @property {{name: string, format: string, state: string}[]} sources
 * @property {{message: string, more: number}[]} warnings
 */

/**
 * @typedef {object} Tail
 * @property {string} name
 * @property {number} count
 * @property {number} slow_count
 * @property {number} typical_ns
 * @property {number} slow_ns
 * @property {number} extra_ns
 * @property {{kind: string, label: string, extra_ns: number, share: number}[]} causes
 * @property {{from: string, to: string, slow_ns: ?number, typical_ns: ?number}[]} waits
 * @property {{key: string, relation: string, value: unknown, slow_share: number,
 *             typical_share: number}[]} args
 * @property {{track: string, start_ns: number, duration_ns: number}[]} worst
 */

/**
 * @typedef {{name: Text, async: boolean, count: number, total_ns: number, self_ns: number}} Sums
 * @typedef {Sums & {depth: number}} FlameRow
 * @typedef {[lowNs: number, highNs: number, count: number]} Bucket
 * @typedef {Sums & {category: Text, incomplete: number, cpu_ns: ?number, p50_ns: ?number,
 *   p90_ns: ?number, p99_ns: ?number, max_ns: ?number, histogram: Bucket[]}} TableRow
 */

/**
 * @typedef {object} Series
 * @property {number} count how many points there were before thinning
 * @property {number[]} points time, value, time, value...
 *
 * @typedef {{name: Text, key: Text, unit: Text, process: Text, samples: Series}} Counter
 */

/**
 * @typedef {object} Collector as `etch gc --json` gives it, with its series
 * @property {string} name
 * @property {number | string | null} pid
 * @property {?string} thread
 * @property {number} cycles
 * @property {number} forced_cycles
 * @property {?number} freed_bytes
 * @property {?number} allocation_bytes_per_s
 * @property {?number} paused_share
 * @property {{count: ?number, total_ns: ?number, p50_ns: ?number, p99_ns: ?number,
 *             max_ns: ?number}} pauses
 * @property {{name: string, work: string, self_ns: number}[]} phases
 * @property {?{window_ns: number, value: ?number}[]} mmu
 * @property {boolean} is_sampled the source shows only some collections
 * @property {boolean} is_untimed its times give only the order
 * @property {Series} pause_series
 * @property {Series} heap_before_series
 * @property {Series} heap_after_series
 */

/**
 * @typedef {object} GroupData
 * @property {"gc" | "thread" | "fiber" | "async"} kind
 * @property {Text} title
 * @property {Text} process
 * @property {?number} track its only track, or the only one that its pauses stop
 * @property {number} count
 * @property {[content: "spans" | "pauses" | "runs", itemCount: number][]} lanes
 */

/**
 * An item is a span, a pause, a fiber's run, or a block of those that were merged. Items are
 * numbered through all lanes, and each column has one entry for each.
 *
 * @typedef {object} TimelineData
 * @property {GroupData[]} groups
 * @property {number[]} gap_ns from the end of the item before it in its lane
 * @property {number[]} duration_ns
 * @property {number[]} label an index into the pairs of `labels`
 * @property {number[]} count its members; or INSTANT, or INCOMPLETE
 * @property {number[]} part_ns a span's time in its children; a block's between its members
 * @property {number[]} cpu_ns negative if unknown; empty if all are
 * @property {Text[]} labels name, category...
 * @property {number[]} values item, key, value...
 * @property {number[]} links from item, to item, wait...
 * @property {number} merged_spans
 * @property {number} hidden_spans
 * @property {number} spans_short_of_values
 * @property {number} omitted_links
 */

export const INSTANT = 0;
export const INCOMPLETE = -1;

/** @returns {Data} */
export function takeData() {
  return JSON.parse(byId("data").textContent ?? "");
}
