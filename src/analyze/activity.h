/* What a process has been doing lately: one frame of `etch top`.
 *
 * Unlike a summary, it counts the spans that end in its window, so that a span which is longer than
 * the window is still seen. It borrows its texts from the trace. */
#ifndef ETCH_ANALYZE_ACTIVITY_H
#define ETCH_ANALYZE_ACTIVITY_H

#include "analyze/open_spans.h"
#include "base/durations.h"
#include "model/table/trace.h"

struct name_activity {
    const char *name;
    const char *category;
    bool is_async;
    uint64_t count;
    uint64_t open_count;
    double rate_per_s; /* NaN if the window has no length */
    double busy;       /* how many of them were running at a time, on average; or NaN */
    struct distribution distribution;
};

enum activity_order {
    ORDER_BY_NAME,
    ORDER_BY_RATE,
    ORDER_BY_P50,
    ORDER_BY_P90,
    ORDER_BY_P99,
    ORDER_BY_MAX,
    ORDER_BY_BUSY,
    ORDER_BY_OPEN,
    ORDER_COUNT,
};

struct activity {
    VECTOR(struct name_activity) names;
    struct open_spans open;
};

/* The trace must hold the spans that overlap the window. */
struct activity activity_measure(const struct trace *trace, struct extent window);
/* Names rise, and figures fall. */
void activity_sort(struct activity *activity, enum activity_order order);
void activity_free(struct activity *activity);

#endif
