/* What a trace holds, and what each thread did last: a sink that keeps only counts and a few spans.
 */
#ifndef ETCH_ANALYZE_CENSUS_H
#define ETCH_ANALYZE_CENSUS_H

#include "analyze/open_spans.h"

enum {
    CENSUS_RECENT = 5
};

struct census_event {
    string_id name;
    bool is_instant;
    int64_t start_ns;
    int64_t duration_ns;
    VECTOR(struct arg) args;
};

struct track_census {
    uint64_t spans;
    uint64_t instants;
    VECTOR(const struct open_span *) open; /* when the trace ended; the outermost first */
    VECTOR(struct census_event) recent;    /* a ring: see census_recent() */
};

struct census {
    struct sink sink;
    struct catalog catalog;
    uint64_t spans;
    uint64_t incomplete;
    uint64_t instants;
    uint64_t counter_samples;
    uint64_t links;
    uint64_t objects;
    VECTOR(struct track_census) tracks;
    struct open_spans open;
};

/* To be filled through its sink and catalog. */
struct census *census_create(void);
/* From the first event to the last. A hang has no events, so if a span or a wait was still going
 * on, it is to the last sign of life. UNKNOWN if there is no event. */
int64_t census_duration_ns(const struct census *census);
void census_free(struct census *census);

/* The track's last finished spans and instants, from the oldest; `index` is below recent.count. */
const struct census_event *census_recent(const struct track_census *track, size_t index);

#endif
