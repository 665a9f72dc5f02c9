#include "model/table/trace.h"

#include "base/bisect.h"
#include "base/sort.h"
#include "model/types/args.h"

static void grow_columns(struct span_columns *spans) {
    size_t capacity = spans->capacity + spans->capacity / 2 + 256;
#define GROW(column, bit)                                                              \
    if (!(spans->omitted & (bit))) {                                                   \
        spans->column = memory_resize(spans->column, capacity, sizeof *spans->column); \
    }
    GROW(start_ns, 0)
    GROW(duration_ns, 0)
    GROW(self_ns, COLUMN_SELF)
    GROW(cpu_ns, COLUMN_CPU)
    GROW(name, 0)
    GROW(category, COLUMN_CATEGORY)
    GROW(track, 0)
    GROW(parent, COLUMN_PARENT)
    GROW(depth, COLUMN_DEPTH)
    GROW(args, COLUMN_ARGS)
    GROW(flags, 0)
#undef GROW
    spans->capacity = capacity;
}

static uint32_t open_span(struct sink *sink, const struct span *span) {
    struct span_columns *spans = &((struct trace *)sink)->spans;
    if (spans->count == spans->capacity) {
        grow_columns(spans);
    }
    size_t row = spans->count++;
    spans->start_ns[row] = span->start_ns;
    spans->name[row] = span->name;
    if (spans->category) {
        spans->category[row] = span->category;
    }
    spans->track[row] = span->track;
    if (spans->parent) {
        spans->parent[row] = span->parent;
    }
    if (spans->depth) {
        spans->depth[row] = span->depth;
    }
    return (uint32_t)row;
}

static void close_span(struct sink *sink, const struct span *span) {
    struct trace *trace = (struct trace *)sink;
    struct span_columns *spans = &trace->spans;
    uint32_t row = span->handle;
    spans->duration_ns[row] = span->duration_ns;
    if (spans->self_ns) {
        spans->self_ns[row] = span->self_ns;
    }
    if (spans->cpu_ns) {
        spans->cpu_ns[row] = span->cpu_ns;
    }
    spans->flags[row] = (uint8_t)span->flags;
    if (spans->args) {
        spans->args[row] =
            (struct arg_range){(uint32_t)trace->args.count, (uint32_t)span->args.count};
    }
    if (span->args.count > 0) {
        VECTOR_APPEND(&trace->args, span->args.items, span->args.count);
    }
    if (span->async) {
        VECTOR_PUSH(&trace->async_spans, (struct async_span){row, *span->async});
    }
}

static void add_sample(struct sink *sink, const struct sample *sample) {
    VECTOR_PUSH(&((struct trace *)sink)->samples, *sample);
}

static void add_link(struct sink *sink, const struct link *link) {
    VECTOR_PUSH(&((struct trace *)sink)->links, *link);
}

static void add_object(struct sink *sink, const struct object *object) {
    VECTOR_PUSH(&((struct trace *)sink)->objects, *object);
}

static void add_snapshot(struct sink *sink, const struct snapshot *snapshot) {
    struct trace *trace = (struct trace *)sink;
    struct snapshot kept = *snapshot;
    kept.args = args_copy(snapshot->args, &trace->snapshot_args);
    VECTOR_PUSH(&trace->snapshots, kept);
}

static void add_thread_state(struct sink *sink, const struct thread_state *state) {
    VECTOR_PUSH(&((struct trace *)sink)->thread_states, *state);
}

static void add_stack_sample(struct sink *sink, const struct stack_sample *sample) {
    VECTOR_PUSH(&((struct trace *)sink)->stack_samples, *sample);
}

static void add_fiber_run(struct sink *sink, const struct fiber_run *run) {
    VECTOR_PUSH(&((struct trace *)sink)->fiber_runs, *run);
}

static bool row_before(const void *a, const void *b, const void *start_column) {
    const int64_t *start_ns = start_column;
    return start_ns[*(const uint32_t *)a] < start_ns[*(const uint32_t *)b];
}

static bool async_span_before(const void *a, const void *b, const void *context) {
    (void)context;
    return ((const struct async_span *)a)->span < ((const struct async_span *)b)->span;
}

static bool sample_before(const void *a_item, const void *b_item, const void *context) {
    (void)context;
    const struct sample *a = a_item;
    const struct sample *b = b_item;
    return a->track != b->track ? a->track < b->track : a->time_ns < b->time_ns;
}

static bool link_before(const void *a, const void *b, const void *context) {
    (void)context;
    return ((const struct link *)a)->to_ns < ((const struct link *)b)->to_ns;
}

static bool thread_state_before(const void *a_item, const void *b_item, const void *context) {
    (void)context;
    const struct thread_state *a = a_item;
    const struct thread_state *b = b_item;
    return a->thread != b->thread ? a->thread < b->thread : a->start_ns < b->start_ns;
}

static bool stack_sample_before(const void *a_item, const void *b_item, const void *context) {
    (void)context;
    const struct stack_sample *a = a_item;
    const struct stack_sample *b = b_item;
    return a->thread != b->thread ? a->thread < b->thread : a->time_ns < b->time_ns;
}

static bool fiber_run_before(const void *a_item, const void *b_item, const void *context) {
    (void)context;
    const struct fiber_run *a = a_item;
    const struct fiber_run *b = b_item;
    return a->fiber != b->fiber ? a->fiber < b->fiber : a->start_ns < b->start_ns;
}

/* Nearly every track is in order already, which this finds without a call for each row. */
static void sort_by_start(uint32_t *rows, size_t count, const int64_t *start_ns) {
    for (size_t i = 1; i < count; i++) {
        if (start_ns[rows[i]] < start_ns[rows[i - 1]]) {
            sort_stable(rows, count, sizeof *rows, row_before, start_ns);
            return;
        }
    }
}

static void index_rows_by_track(struct trace *trace) {
    const struct span_columns *spans = &trace->spans;
    size_t track_count = trace->catalog.tracks.count;
    /* Counted two places up, so that filling the rows leaves each track's first in its place. */
    size_t *first = memory_allocate(track_count + 2, sizeof *first);
    for (size_t row = 0; row < spans->count; row++) {
        first[spans->track[row] + 2]++;
    }
    for (size_t track = 0; track < track_count; track++) {
        first[track + 2] += first[track + 1];
    }
    uint32_t *rows = memory_resize(NULL, spans->count, sizeof *rows);
    for (size_t row = 0; row < spans->count; row++) {
        rows[first[spans->track[row] + 1]++] = (uint32_t)row;
    }
    for (size_t track = 0; track < track_count; track++) {
        sort_by_start(rows + first[track], first[track + 1] - first[track], spans->start_ns);
    }
    trace->rows_by_track = rows;
    trace->first_row_of_track = first;
}

static void finish(struct sink *sink) {
    struct trace *trace = (struct trace *)sink;
    index_rows_by_track(trace);
    VECTOR_SORT(&trace->async_spans, async_span_before, NULL);
    VECTOR_SORT(&trace->samples, sample_before, NULL);
    VECTOR_SORT(&trace->links, link_before, NULL);
    VECTOR_SORT(&trace->thread_states, thread_state_before, NULL);
    VECTOR_SORT(&trace->stack_samples, stack_sample_before, NULL);
    VECTOR_SORT(&trace->fiber_runs, fiber_run_before, NULL);
}

struct trace *trace_create(void) {
    struct trace *trace = memory_allocate(1, sizeof *trace);
    trace->sink = (struct sink){
        .wants_args = true,
        .span_open = open_span,
        .span_close = close_span,
        .sample = add_sample,
        .link = add_link,
        .object = add_object,
        .snapshot = add_snapshot,
        .fiber_run = add_fiber_run,
        .thread_state = add_thread_state,
        .stack_sample = add_stack_sample,
        .finish = finish,
    };
    return trace;
}

void trace_free(struct trace *trace) {
    if (!trace) {
        return;
    }
    const struct span_columns *spans = &trace->spans;
    void *arrays[] = {
        spans->start_ns,
        spans->duration_ns,
        spans->self_ns,
        spans->cpu_ns,
        spans->name,
        spans->category,
        spans->track,
        spans->parent,
        spans->depth,
        spans->args,
        spans->flags,
        trace->args.items,
        trace->async_spans.items,
        trace->samples.items,
        trace->links.items,
        trace->objects.items,
        trace->snapshots.items,
        trace->fiber_runs.items,
        trace->thread_states.items,
        trace->stack_samples.items,
        trace->rows_by_track,
        trace->first_row_of_track,
    };
    for (size_t i = 0; i < COUNT_OF(arrays); i++) {
        memory_free(arrays[i]);
    }
    arena_free(&trace->snapshot_args);
    catalog_free(&trace->catalog);
    memory_free(trace);
}

struct span_rows trace_track_spans(const struct trace *trace, track_id track) {
    const size_t *first = &trace->first_row_of_track[track];
    return (struct span_rows){trace->rows_by_track + first[0], first[1] - first[0]};
}

const struct async_origin *trace_async_origin(const struct trace *trace, uint32_t span) {
    const struct async_span *spans = trace->async_spans.items;
    size_t count = trace->async_spans.count;
    size_t found = PARTITION_POINT(i, 0, count, spans[i].span < span);
    return found < count && spans[found].span == span ? &spans[found].origin : NULL;
}
