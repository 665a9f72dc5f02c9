/* What etch adds to Chrome JSON to say things that the format has no word for. The reader and the
 * writer share these names; docs/perfetto.md describes them. Other tools ignore them. */
#ifndef ETCH_FORMAT_CHROME_JSON_H
#define ETCH_FORMAT_CHROME_JSON_H

/* Metadata events. Each comes before the events that it bears on. context_notes.h has more. */
#define JSON_SHIFT_METADATA "etch_time_shift"
#define JSON_SOURCE_METADATA "etch_source"
#define JSON_PROCESS_METADATA "etch_process"
#define JSON_TRACK_METADATA "etch_track"
#define JSON_FIBER_RUN_METADATA "etch_fiber_run"

/* Members of an event. */
#define JSON_TRACK_KEY "etch_track"
#define JSON_LINKS_KEY "etch_links"
#define JSON_REACH_KEY "etch_reach"
#define JSON_ECHO_KEY "etch_echo"
/* What etch reads in place of "ph", "s" and "id2", where viewers need something else there. */
#define JSON_PHASE_KEY "etch_ph"
#define JSON_INSTANT_SCOPE_KEY "etch_s"
#define JSON_ID_KEY "etch_id"

/* In a V8 profile's chunk, an item for each sample: the nanoseconds past its microsecond, its
 * weight in nanoseconds, and whether it was off the CPU. And in a call frame, its module and
 * whether it was inlined. */
#define JSON_SAMPLE_NS_KEY "etch_ns"
#define JSON_SAMPLE_WEIGHTS_KEY "etch_weights"
#define JSON_SAMPLE_OFF_CPU_KEY "etch_off_cpu"
#define JSON_MODULE_KEY "etch_module"
#define JSON_INLINED_KEY "etch_inlined"

/* The key of the values of a counter that has no series. */
#define JSON_DEFAULT_SERIES "value"

/* In the order of enum source_state, and of enum track_kind. */
#define JSON_SOURCE_STATES \
    { "clean", "cut", "crashed", "live" }
#define JSON_TRACK_KINDS \
    { "thread", "fiber", "async", "counter" }

#endif
