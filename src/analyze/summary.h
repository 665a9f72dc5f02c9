/* Statistics for each span name: a sink that keeps the durations, and nothing else of a span. */
#ifndef ETCH_ANALYZE_SUMMARY_H
#define ETCH_ANALYZE_SUMMARY_H

#include "base/durations.h"
#include "model/types/catalog.h"
#include "model/types/sink.h"

/* Besides name and category, what tells rows apart. */
struct summary_grouping {
    bool by_caller;
    bool by_thread;
    const char *by_arg; /* a key or a path, or NULL */
};

struct summary_row {
    string_id name;
    string_id category;
    bool is_async;
    uint32_t parent; /* by_caller: the caller's row, which comes earlier; else NONE */
    track_id thread; /* by_thread; else NONE */
    string_id value; /* by_arg, as text; STRING_ABSENT for spans without it */

    uint64_t count; /* finished spans, which are all that the rest covers */
    uint64_t incomplete;
    int64_t total_ns;
    int64_t self_ns;
    int64_t cpu_ns; /* UNKNOWN if no span had it */
    struct durations durations;
    struct distribution distribution;
};

struct latest_row {
    bool is_known;
    track_id track;
    string_id category;
    uint32_t row;
};

struct summary {
    struct sink sink;
    struct catalog catalog;
    VECTOR(struct summary_row) rows; /* in the order met */

    struct summary_grouping grouping;
    bool is_fork;
    VECTOR(struct latest_row) latest_rows; /* by name */
    struct map row_index;
    struct map group_index;
    struct text scratch;
};

/* To be filled through its sink and catalog. */
struct summary *summary_create(struct summary_grouping grouping);
void summary_free(struct summary *summary);

#endif
