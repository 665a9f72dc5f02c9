/* All that is known of a trace besides its events: strings, sources, processes and tracks.
 * Every sink shares it. A zeroed catalog is empty. */
#ifndef ETCH_MODEL_CATALOG_H
#define ETCH_MODEL_CATALOG_H

#include "base/map.h"
#include "base/string_pool.h"
#include "base/text.h"
#include "model/types/context.h"

/* A pid or tid as the source gave it. */
struct identity {
    int64_t number;
    string_id text; /* used if not 0, and then number is 0 */
};

/* The stretch of time that holds some events, selected or not. */
struct extent {
    bool known;
    int64_t first_ns;
    int64_t last_ns;
};

enum source_state {
    SOURCE_CLEAN,
    SOURCE_CUT,     /* the file ends early */
    SOURCE_CRASHED, /* its writer never closed it */
    SOURCE_LIVE,    /* it is still being written */
};

/* One input. */
struct source {
    string_id name;
    const char *format;
    enum source_state state;
    uint64_t dropped;
    uint64_t overwritten;
    uint64_t too_short;       /* spans left out for being under the least duration */
    int64_t wall_offset_ns;   /* add to a time to get Unix time; or UNKNOWN */
    bool stopped_early;       /* recording ended before the process did, for lack of room */
    uint64_t dropped_parts;   /* ends and late values of spans whose begins were recorded */
    uint64_t missed_triggers; /* slow spans that got no snapshot */
};

struct process {
    struct identity pid;
    uint64_t instance; /* tells apart processes with one pid; 0 if the source does not say */
    string_id name;
    bool crashed;
    bool stopped_early; /* its recording ended before it did, for lack of room */
    enum process_ending ending;
    int exit_status;
    enum context_coverage context;
    int64_t last_alive_ns; /* the present for a live process, or its last sign of life; or 0 */
    struct extent life;
};

enum track_kind {
    TRACK_THREAD,
    TRACK_FIBER,
    TRACK_ASYNC,   /* any other track of spans */
    TRACK_COUNTER, /* holds samples, and nothing else */
};

struct track {
    enum track_kind kind;
    process_id process;  /* NONE for a track that belongs to no process */
    track_id parent;     /* the thread or track that it hangs under, or NONE */
    struct identity tid; /* of a thread; a fiber's number */
    string_id name;
    string_id series;   /* a counter's key within its name, as Chrome JSON has; or 0 */
    string_id category; /* of a counter */
    string_id unit;     /* of a counter */
    bool exited;        /* a thread that is known to have ended */
    bool is_streamed;   /* its spans reach the sink as they are read, and none waits to be sorted */
    struct extent life;
};

/* A metadata event that etch has no use for, kept so that a conversion loses nothing. */
struct metadata {
    track_id thread;
    string_id name;
    struct arg_list args;
};

struct catalog {
    struct string_pool strings;
    VECTOR(struct source) sources;
    VECTOR(struct process) processes;
    VECTOR(struct track) tracks;
    VECTOR(struct metadata) metadata;
    VECTOR(string_id) categories; /* of the selected events, in the order met */
    VECTOR(struct stack_frame) frames;
    VECTOR(struct loss) losses; /* each is added before the spans that it touches are closed */
    VECTOR(struct firing) firings;
    VECTOR(struct span_location) locations;
    VECTOR(struct category_description) descriptions;
    struct extent life;   /* life.first_ns is the trace's start */
    struct extent window; /* known if one was selected; it does not include its last_ns */

    struct map process_index;
    struct map track_index;
    struct arena metadata_args;
};

/* These find or add. Adding moves the vectors, so hold ids and not pointers. */
process_id catalog_process(struct catalog *catalog, struct identity pid, uint64_t instance);
track_id catalog_thread(struct catalog *catalog, process_id process, struct identity tid);
track_id catalog_fiber(struct catalog *catalog, process_id process, uint64_t number);
track_id catalog_counter(struct catalog *catalog, process_id process, string_id name,
                         string_id series);
/* A track of TRACK_ASYNC or TRACK_COUNTER that the source names by a number of its own. */
track_id catalog_numbered_track(struct catalog *catalog, enum track_kind kind, process_id process,
                                uint64_t number);
/* A new track that nothing looks up. */
track_id catalog_add_track(struct catalog *catalog, enum track_kind kind, process_id process);

static inline struct track *catalog_track(const struct catalog *catalog, track_id track) {
    return &catalog->tracks.items[track];
}

static inline const char *catalog_text(const struct catalog *catalog, string_id id) {
    return string_text(&catalog->strings, id);
}

/* Is a span with this start there only because it lasts into the window? No statistic counts it. */
static inline bool catalog_before_window(const struct catalog *catalog, int64_t start_ns) {
    return catalog->window.known && start_ns < catalog->window.first_ns;
}

/* Appends a track's name for people: "worker (4107)", "thread 4107", "fiber parser". */
void catalog_describe_track(const struct catalog *catalog, track_id track, struct text *text);
void catalog_describe_identity(const struct catalog *catalog, struct identity identity,
                               struct text *text);
/* Maps (category, name) to its place in `locations`, or to NONE if it has several that differ. */
struct map catalog_index_sole_locations(const struct catalog *catalog);
/* Before the same inputs are read again: forgets what readers append, and keeps every id. */
void catalog_rewind(struct catalog *catalog);
void catalog_free(struct catalog *catalog);

static inline void extent_include(struct extent *extent, int64_t time_ns) {
    if (!extent->known || time_ns < extent->first_ns) {
        extent->first_ns = time_ns;
    }
    if (!extent->known || time_ns > extent->last_ns) {
        extent->last_ns = time_ns;
    }
    extent->known = true;
}

#endif
