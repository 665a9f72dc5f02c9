/* What etch adds to Chrome JSON to say things that the format has no word for. The reader and the
 * writer share these names; docs/formats.md describes them. Other tools ignore them. */
#ifndef ETCH_FORMAT_CHROME_JSON_H
#define ETCH_FORMAT_CHROME_JSON_H

/* Metadata events. Each comes before the events that it bears on. */
#define JSON_SOURCE_METADATA "etch_source"
#define JSON_PROCESS_METADATA "etch_process"
#define JSON_TRACK_METADATA "etch_track"
#define JSON_FIBER_RUN_METADATA "etch_fiber_run"

/* Members of an event. */
#define JSON_TRACK_KEY "etch_track"
#define JSON_LINKS_KEY "etch_links"
#define JSON_REACH_KEY "etch_reach"
#define JSON_ECHO_KEY "etch_echo"

/* The key of the values of a counter that has no series. */
#define JSON_DEFAULT_SERIES "value"

/* In the order of enum source_state, and of enum track_kind. */
#define JSON_SOURCE_STATES \
    { "clean", "cut", "crashed", "live" }
#define JSON_TRACK_KINDS \
    { "thread", "fiber", "async", "counter" }

#endif
