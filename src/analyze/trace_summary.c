/* Plays a trace's rows into a summary, as the builder would have. */
#include "analyze/trace_summary.h"

struct summary *trace_summarise(const struct trace *trace, bool by_caller) {
    const struct span_columns *spans = &trace->spans;
    struct summary *summary = summary_create((struct summary_grouping){.by_caller = by_caller});
    struct sink *sink = &summary->sink;
    /* Lent for the while: these groupings only read it. */
    summary->catalog = trace->catalog;
    uint32_t *handles = by_caller ? memory_allocate(spans->count, sizeof *handles) : NULL;
    for (uint32_t row = 0; row < spans->count; row++) {
        struct span span = {
            .track = spans->track[row],
            .category = spans->category[row],
            .name = spans->name[row],
            .flags = spans->flags[row],
            .handle = NONE,
            .parent = by_caller && spans->parent[row] != NONE ? handles[spans->parent[row]] : NONE,
            .start_ns = spans->start_ns[row],
            .duration_ns = spans->duration_ns[row],
            .self_ns = spans->self_ns[row],
            .cpu_ns = spans->cpu_ns[row],
        };
        if (by_caller) {
            span.handle = sink->span_open(sink, &span);
            handles[row] = span.handle;
        }
        sink->span_close(sink, &span);
    }
    sink->finish(sink);
    summary->catalog = (struct catalog){0};
    memory_free(handles);
    return summary;
}
