// The data that the command writes into the page. Times are nanoseconds from the trace's start.
// A `Text` is an index into `strings`. What is unknown is null.
import { byId } from "./common/dom.js";

/**
 * @typedef {number} Text
 *
 * @typedef {object} Data
 * @property {Overview} overview
 * @property {Tail[]} tails as `etch explain --json` gives them
 * @property {Listing<TableRow>} table
 * @property {HeatData} heat
 * @property {Listing<FlameRow>} flame depth first
 * @property {(Listing<SampledRow> & {title: string})[]} sampled_flames parents first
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
 * @property {{name: string, start_ns: number, duration_ns: ?number, limit_ns: number}[]} firings
 *   the spans that set off a trigger
 */

/**
 * @typedef {{track: string, start_ns: number, duration_ns: ?number}} SpanPlace
 * @typedef {{file: ?string, line: ?number}} SourcePlace
 * @typedef {{slow_share: number, typical_share: number}} Shares
 * @typedef {SourcePlace & {name: string, extra_ns: number, share: number, callers: string[]}} Hotspot
 * @typedef {SourcePlace & {kind: string, label: string, extra_ns: number, share: ?number,
 *   functions: ?Hotspot[], example: ?SpanPlace}} Cause
 *
 * @typedef {object} Tail
 * @property {string} name
 * @property {number} count
 * @property {number} slow_count
 * @property {boolean} fired the slow spans are those that set off a trigger
 * @property {boolean} has_tail
 * @property {number} incomplete
 * @property {?number} oldest_open_ns the age of the oldest that was open when the trace ended
 * @property {?number} share_error about how far a share from a sample may be from the true one
 * @property {number} examined less than the count if the causes are from a sample
 * @property {?("none" | "cpu_only" | "no_calls" | "full")} context
 * @property {?number} median_ns
 * @property {number} slow_ns
 * @property {number} extra_ns
 * @property {{share: number, median_ns: number}[]} humps
 * @property {Cause[]} causes
 * @property {{from: string, to: string, slow_count: number, slow_ns: ?number,
 *   typical_ns: ?number}[]} waits
 * @property {?{from: string, slow_ns: number, behind: ?string, is_worse: boolean}} wait_before
 * @property {(Shares & {key: string, relation: string, span: ?string})[]} args
 * @property {Text[]} arg_texts the value of each
 * @property {(Shares & {name: string, thread: string, example: ?SpanPlace})[]} meanwhile
 * @property {SpanPlace[]} worst
 */

/**
 * @typedef {{name: Text, async: boolean, count: number, total_ns: number, self_ns: number}} Sums
 * @typedef {Sums & {depth: number}} FlameRow
 * @typedef {{name: Text, parent: ?number, is_span: boolean, location: Text, total_ns: number,
 *   self_ns: number, off_cpu_ns: number}} SampledRow
 * @typedef {[lowNs: number, highNs: number, count: number]} Bucket
 * @typedef {Sums & {category: Text, description: Text, location: Text, incomplete: number,
 *   cpu_ns: ?number, p50_ns: ?number, p90_ns: ?number, p99_ns: ?number, max_ns: ?number,
 *   longest_start_ns: ?number, histogram: Bucket[]}} TableRow
 */

/**
 * @typedef {object} HeatData all maps have the same columns
 * @property {number} first_ns
 * @property {number} column_ns
 * @property {number} column_count
 * @property {HeatMapData[]} maps
 *
 * @typedef {object} HeatMapData
 * @property {Text} name
 * @property {boolean} is_sampled the causes come from a sample of the spans, which may miss a cell
 * @property {number[]} bounds_ns row i has the durations from bound i up to bound i + 1
 * @property {{kind: string, label: Text}[]} causes
 * @property {number[][]} cells row * column_count + column, count, total, then cause, time...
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
 * @property {{count: ?number, total_ns: ?number, p50_ns: ?number, p99_ns: ?number,
 *             max_ns: ?number}} pauses
 * @property {{name: string, work: string, self_ns: number}[]} phases
 * @property {?{window_ns: number, value: ?number}[]} mmu
 * @property {boolean} is_sampled the source shows only some collections
 * @property {boolean} is_untimed its times give only the order
 * @property {?number} cost_share
 * @property {?number} stall_ns
 * @property {?number} safepoint_ns
 * @property {?number} incremental_ns
 * @property {{text: string}[]} verdict
 * @property {{kind: ?string, cause: ?string, forced: boolean, cycle: ?number, start_ns: ?number,
 *             duration_ns: number}[]} longest_pauses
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
 * @property {[content: "spans" | "pauses" | "runs" | "states", itemCount: number][]} lanes
 */

/**
 * @typedef {[id: ?number, kind: Text, cause: Text, isForced: boolean, durationNs: ?number,
 *   pauseCount: number, heapBeforeBytes: ?number, heapAfterBytes: ?number]} Cycle
 * @typedef {[item: number, cycle: ?Cycle, phases: [name: Text, selfNs: number][]]} PauseDetails
 * @typedef {[item: number, pageFaults: number, holder: Text, holderItem: ?number]} StateDetails
 */

/**
 * An item is a span, a pause, a fiber's run, a thread's state, or a block of those that were merged.
 * Items are numbered through all lanes, and each column has one entry for each.
 *
 * @typedef {object} TimelineData
 * @property {GroupData[]} groups
 * @property {number[]} gap_ns from the end of the item before it in its lane
 * @property {number[]} duration_ns
 * @property {number[]} label an index into the pairs of `labels`
 * @property {number[]} count its members; or INSTANT, or INCOMPLETE
 * @property {number[]} part_ns a span's time in its children; a block's between its members
 * @property {number[]} cpu_ns negative if unknown; empty if all are
 * @property {Text[]} own_track where threads or fibers share a group, and the thread of a fiber's run;
 *   empty if there is neither
 * @property {PauseDetails[]} pauses
 * @property {StateDetails[]} states
 * @property {Text[]} labels name, category...
 * @property {number[]} values item, key, value...
 * @property {number[]} links from item, to item, how far into the first, how far into the second...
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
