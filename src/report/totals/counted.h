/* Which spans the page's figures cover, and a trace's rows in the form that a sink gets them. */
#ifndef ETCH_REPORT_TOTALS_COUNTED_H
#define ETCH_REPORT_TOTALS_COUNTED_H

#include "model/table/trace.h"

static inline bool span_is_counted(const struct span *span, const struct catalog *catalog) {
    return !(span->flags & SPAN_INSTANT) && span->duration_ns != UNKNOWN &&
           !catalog_before_window(catalog, span->start_ns);
}

static inline bool row_is_counted(const struct trace *trace, uint32_t row) {
    return trace_span_is_finished(trace, row) &&
           !catalog_before_window(&trace->catalog, trace->spans.start_ns[row]);
}

/* It has no handle, parent or values. */
static inline struct span span_of_row(const struct trace *trace, uint32_t row) {
    const struct span_columns *spans = &trace->spans;
    return (struct span){
        .track = spans->track[row],
        .category = spans->category[row],
        .name = spans->name[row],
        .flags = spans->flags[row],
        .handle = NONE,
        .parent = NONE,
        .start_ns = spans->start_ns[row],
        .duration_ns = spans->duration_ns[row],
        .self_ns = spans->self_ns[row],
        .cpu_ns = spans->cpu_ns[row],
    };
}

#endif
