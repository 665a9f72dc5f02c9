/* Finds the last span to start by a time, and walks outward to the first that is still open. */
#include "write/link_binding.h"

enum {
    /* Keeps the search short in a very deep stack. "No" is always safe. */
    MAX_STEPS_OUTWARD = 64
};

/* Of the spans on the track that start no later than the time, the last; or NONE. */
static uint32_t last_span_by(const struct trace *trace, track_id track, int64_t time_ns) {
    struct span_rows rows = trace_track_spans(trace, track);
    size_t low = 0;
    size_t high = rows.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (trace->spans.start_ns[rows.items[middle]] <= time_ns) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low > 0 ? rows.items[low - 1] : NONE;
}

/* Written on different tracks, the two may come back the other way round. */
static bool has_times_of_parent(const struct span_columns *spans, uint32_t span) {
    uint32_t parent = spans->parent[span];
    return parent != NONE && spans->start_ns[parent] == spans->start_ns[span] &&
           spans->duration_ns[parent] == spans->duration_ns[span];
}

bool link_binds_by_time(const struct trace *trace, uint32_t span, int64_t time_ns) {
    const struct span_columns *spans = &trace->spans;
    if (catalog_track(&trace->catalog, spans->track[span])->kind == TRACK_ASYNC ||
        !trace_span_is_finished(trace, span) || has_times_of_parent(spans, span)) {
        return false;
    }
    uint32_t inner = last_span_by(trace, spans->track[span], time_ns);
    for (int steps = 0; inner != NONE && steps < MAX_STEPS_OUTWARD; steps++) {
        if (spans->duration_ns[inner] == UNKNOWN) {
            return false;
        }
        if (spans->start_ns[inner] + spans->duration_ns[inner] >= time_ns) {
            return inner == span;
        }
        inner = spans->parent[inner];
    }
    return false;
}
