/* Decides where a viewer is to show each span.
 *
 * A viewer's track is a stack of limited depth, on which each end closes the innermost span. A span
 * that would break that goes on a subtrack: an extra track that belongs to its own. */
#ifndef ETCH_WRITE_VIEWER_SUBTRACKS_H
#define ETCH_WRITE_VIEWER_SUBTRACKS_H

#include "model/table/trace.h"

enum subtrack_kind {
    SUBTRACK_OVERLAPPING, /* spans that partly overlap another, with their descendants */
    SUBTRACK_DEEP,        /* spans that lie deeper than Perfetto goes */
    SUBTRACK_INCOMPLETE,  /* spans that were cut short, and would seem to hold all that follows */
};

struct subtrack {
    track_id track;
    enum subtrack_kind kind;
};

/* Subtracks are numbered from 1, in order of their tracks. 0 stands for a span's own track. */
struct subtracks {
    VECTOR(struct subtrack) list;
    uint32_t *of_span; /* NULL if there are none */
};

void subtracks_plan(struct subtracks *subtracks, const struct trace *trace);
void subtracks_free(struct subtracks *subtracks);
const char *subtrack_kind_name(enum subtrack_kind kind);

static inline uint32_t subtrack_of(const struct subtracks *subtracks, uint32_t span) {
    return subtracks->of_span ? subtracks->of_span[span] : 0;
}

static inline const struct subtrack *subtrack_at(const struct subtracks *subtracks,
                                                 uint32_t number) {
    return &subtracks->list.items[number - 1];
}

static inline bool subtrack_is_incomplete(const struct subtracks *subtracks, uint32_t number) {
    return number != 0 && subtrack_at(subtracks, number)->kind == SUBTRACK_INCOMPLETE;
}

/* An incomplete span never ends in a viewer. */
static inline int64_t shown_end_ns(const struct span_columns *spans, uint32_t span) {
    int64_t duration_ns = spans->duration_ns[span];
    return duration_ns == UNKNOWN ? INT64_MAX : spans->start_ns[span] + duration_ns;
}

/* An empty span at the very end of another may be inside it or after it; its depth tells. */
static inline bool is_over_before(const struct span_columns *spans, uint32_t earlier,
                                  uint32_t span) {
    int64_t end_ns = shown_end_ns(spans, earlier);
    if (end_ns != spans->start_ns[span]) {
        return end_ns < spans->start_ns[span];
    }
    return spans->duration_ns[span] != 0 || spans->depth[span] <= spans->depth[earlier];
}

#endif
