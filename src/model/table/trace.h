/* The sink that keeps everything: a whole trace in columns.
 *
 * A span is a row number. Instants are spans too, marked SPAN_INSTANT. A parent's row comes before
 * its children's; beyond that rows are in no order, and trace_track_spans() gives time order. */
#ifndef ETCH_MODEL_TRACE_H
#define ETCH_MODEL_TRACE_H

#include "model/types/catalog.h"
#include "model/types/sink.h"

struct arg_range {
    uint32_t first;
    uint32_t count;
};

/* The columns that a trace can do without. */
enum span_column {
    COLUMN_SELF = 1 << 0,
    COLUMN_CPU = 1 << 1,
    COLUMN_CATEGORY = 1 << 2,
    COLUMN_PARENT = 1 << 3,
    COLUMN_DEPTH = 1 << 4,
    COLUMN_ARGS = 1 << 5,
};

/* The fields are those of struct span. */
struct span_columns {
    unsigned omitted; /* enum span_column; set it before the first span, and these stay NULL */
    size_t count;
    size_t capacity;
    int64_t *start_ns;
    int64_t *duration_ns; /* UNKNOWN if incomplete */
    int64_t *self_ns;
    int64_t *cpu_ns;
    string_id *name;
    string_id *category;
    track_id *track;
    uint32_t *parent;
    uint32_t *depth;
    struct arg_range *args;
    uint8_t *flags;
};

struct async_span {
    uint32_t span;
    struct async_origin origin;
};

struct span_rows {
    const uint32_t *items;
    size_t count;
};

struct trace {
    struct sink sink;
    struct catalog catalog;
    struct span_columns spans;
    VECTOR(struct arg) args;
    VECTOR(struct async_span) async_spans; /* by span */
    VECTOR(struct sample) samples;         /* by track, then time */
    VECTOR(struct link) links;             /* by to_ns; from and to are rows */
    VECTOR(struct object) objects;
    VECTOR(struct snapshot) snapshots;         /* by time */
    VECTOR(struct fiber_run) fiber_runs;       /* by fiber, then time */
    VECTOR(struct thread_state) thread_states; /* by thread, then time */
    VECTOR(struct stack_sample) stack_samples; /* by thread, then time */

    struct deferral *deferral; /* NULL, unless some spans may be left out: see deferral.h */
    struct arena snapshot_args;
    uint32_t *rows_by_track;
    size_t *first_row_of_track;
};

/* An empty trace, to be filled through its sink and catalog. Clear sink.wants_args to skip values.
 */
struct trace *trace_create(void);
void trace_free(struct trace *trace);

/* A track's spans in order of start, parents first. */
struct span_rows trace_track_spans(const struct trace *trace, track_id track);
/* NULL unless the span was paired by id. */
const struct async_origin *trace_async_origin(const struct trace *trace, uint32_t span);

static inline struct arg_list trace_span_args(const struct trace *trace, uint32_t span) {
    struct arg_range range = trace->spans.args[span];
    return (struct arg_list){range.count ? trace->args.items + range.first : NULL, range.count};
}

/* Neither an instant nor incomplete: a span that statistics cover. */
static inline bool trace_span_is_finished(const struct trace *trace, uint32_t span) {
    return !(trace->spans.flags[span] & SPAN_INSTANT) && trace->spans.duration_ns[span] != UNKNOWN;
}

/* What times in results are counted from. */
static inline int64_t trace_start_ns(const struct trace *trace) {
    return trace->catalog.life.first_ns;
}

#endif
