/* A span's length is known only when it closes, so one that may not be wanted waits on a stack.
 * Its handle is then WAITING and its track. Any other span's handle is its row. */
#include "analyze/explain/choose/excerpt_filter.h"

#define WAITING (UINT32_C(1) << 31)

enum name_kind {
    NAME_UNSEEN,
    NAME_OF_PROGRAM,
    NAME_OF_COLLECTOR,
};

struct waiting_span {
    struct span span;
    uint32_t row; /* NONE until it, or a descendant, is kept */
};

typedef VECTOR(struct waiting_span) waiting_stack;

struct excerpt_filter {
    struct sink sink;
    const struct excerpt *excerpt;
    struct trace *trace;
    struct time_cursor cursor;
    VECTOR(waiting_stack) stacks; /* by track */
    VECTOR(uint32_t)
    sampled; /* by row: the outermost sampled span that it is or lies in; or NONE */
    VECTOR(uint8_t) name_kinds;
    bool has_cut_links;
};

static bool is_waiting(uint32_t handle) {
    return handle != NONE && handle & WAITING;
}

static bool is_collectors(struct excerpt_filter *filter, string_id name) {
    VECTOR_EXTEND(&filter->name_kinds, (size_t)name + 1);
    uint8_t *kind = &filter->name_kinds.items[name];
    if (*kind == NAME_UNSEEN) {
        const char *text = catalog_text(&filter->trace->catalog, name);
        *kind = gc_model_uses_name(text) ? NAME_OF_COLLECTOR : NAME_OF_PROGRAM;
    }
    return *kind == NAME_OF_COLLECTOR;
}

static uint32_t sampled_around(const struct excerpt_filter *filter, uint32_t handle) {
    return handle == NONE || is_waiting(handle) ? NONE : filter->sampled.items[handle];
}

static bool is_sampled(const struct excerpt *excerpt, const struct span *span) {
    return duration_table_find(&excerpt->scan->durations, span->name) &&
           excerpt_draw_of(excerpt, span->name, span->start_ns).weight > 0;
}

static uint32_t add_row(struct excerpt_filter *filter, struct span span, uint32_t parent) {
    span.parent = parent;
    uint32_t row = filter->trace->sink.span_open(&filter->trace->sink, &span);
    uint32_t sampled = sampled_around(filter, parent);
    VECTOR_PUSH(&filter->sampled,
                sampled == NONE && is_sampled(filter->excerpt, &span) ? row : sampled);
    return row;
}

/* Gives the first `count` spans of the stack their rows. Returns the last of those. */
static uint32_t keep_waiting(struct excerpt_filter *filter, waiting_stack *stack, size_t count) {
    size_t kept = count;
    while (kept > 0 && stack->items[kept - 1].row == NONE) {
        kept--;
    }
    uint32_t row = kept > 0 ? stack->items[kept - 1].row : NONE;
    for (; kept < count; kept++) {
        struct waiting_span *waiting = &stack->items[kept];
        row = add_row(filter, waiting->span,
                      is_waiting(waiting->span.parent) ? row : waiting->span.parent);
        waiting->row = row;
    }
    return row;
}

static bool is_wanted_at_once(struct excerpt_filter *filter, const struct span *span) {
    const range_vector *full = &filter->excerpt->full_ranges;
    return sampled_around(filter, span->parent) != NONE ||
           time_cursor_seek(&filter->cursor, (struct time_ranges){full->items, full->count},
                            span->start_ns) ||
           is_collectors(filter, span->name);
}

static uint32_t open_span(struct sink *sink, const struct span *span) {
    struct excerpt_filter *filter = (struct excerpt_filter *)sink;
    VECTOR_EXTEND(&filter->stacks, (size_t)span->track + 1);
    waiting_stack *stack = &filter->stacks.items[span->track];
    if (!is_wanted_at_once(filter, span)) {
        VECTOR_PUSH(stack, (struct waiting_span){*span, NONE});
        return WAITING | span->track;
    }
    uint32_t innermost = keep_waiting(filter, stack, stack->count);
    return add_row(filter, *span, is_waiting(span->parent) ? innermost : span->parent);
}

/* Returns the span's row, or NONE if it is left out. Spans may close out of order. */
static uint32_t take_waiting(struct excerpt_filter *filter, const struct span *span) {
    waiting_stack *stack = &filter->stacks.items[span->track];
    size_t index = stack->count - 1;
    while (index > 0 && (stack->items[index].span.start_ns != span->start_ns ||
                         stack->items[index].span.name != span->name)) {
        index--;
    }
    if (span->duration_ns == UNKNOWN || span->duration_ns >= filter->excerpt->least_outlined_ns) {
        keep_waiting(filter, stack, index + 1);
    }
    uint32_t row = stack->items[index].row;
    for (stack->count--; index < stack->count; index++) {
        stack->items[index] = stack->items[index + 1];
    }
    return row;
}

static void close_span(struct sink *sink, const struct span *span) {
    struct excerpt_filter *filter = (struct excerpt_filter *)sink;
    uint32_t row = is_waiting(span->handle) ? take_waiting(filter, span) : span->handle;
    if (row != NONE) {
        struct span kept = *span;
        kept.handle = row;
        filter->trace->sink.span_close(&filter->trace->sink, &kept);
    }
}

static bool may_be_cut(const struct excerpt_filter *filter, const struct link *link) {
    const struct span_columns *spans = &filter->trace->spans;
    uint32_t sampled = sampled_around(filter, link->from);
    int64_t least_ns = filter->excerpt->least_outlined_ns;
    if (sampled == NONE || !least_ns || spans->duration_ns[sampled] < least_ns) {
        return false;
    }
    track_id receiver = is_waiting(link->to) ? link->to & ~WAITING : spans->track[link->to];
    return receiver != spans->track[sampled] &&
           link->to_ns - spans->start_ns[sampled] < spans->duration_ns[sampled];
}

static void add_link(struct sink *sink, const struct link *link) {
    struct excerpt_filter *filter = (struct excerpt_filter *)sink;
    filter->has_cut_links |= may_be_cut(filter, link);
    if (!is_waiting(link->from) && !is_waiting(link->to)) {
        filter->trace->sink.link(&filter->trace->sink, link);
    }
}

static struct sink *target_of(struct sink *sink) {
    return &((struct excerpt_filter *)sink)->trace->sink;
}

static void add_fiber_run(struct sink *sink, const struct fiber_run *run) {
    target_of(sink)->fiber_run(target_of(sink), run);
}

static void add_thread_state(struct sink *sink, const struct thread_state *state) {
    target_of(sink)->thread_state(target_of(sink), state);
}

static void add_stack_sample(struct sink *sink, const struct stack_sample *sample) {
    target_of(sink)->stack_sample(target_of(sink), sample);
}

static void finish(struct sink *sink) {
    target_of(sink)->finish(target_of(sink));
}

struct excerpt_filter *excerpt_filter_create(const struct excerpt *excerpt, struct trace *trace) {
    struct excerpt_filter *filter = memory_allocate(1, sizeof *filter);
    filter->sink = (struct sink){
        .wants_args = true,
        .keeps_overlap = true,
        .span_open = open_span,
        .span_close = close_span,
        .link = add_link,
        .fiber_run = add_fiber_run,
        .thread_state = add_thread_state,
        .stack_sample = add_stack_sample,
        .finish = finish,
    };
    filter->excerpt = excerpt;
    filter->trace = trace;
    return filter;
}

struct sink *excerpt_filter_sink(struct excerpt_filter *filter) {
    return &filter->sink;
}

bool excerpt_filter_cut_links(const struct excerpt_filter *filter) {
    return filter->has_cut_links;
}

void excerpt_filter_free(struct excerpt_filter *filter) {
    for (size_t i = 0; i < filter->stacks.count; i++) {
        VECTOR_FREE(&filter->stacks.items[i]);
    }
    VECTOR_FREE(&filter->stacks);
    VECTOR_FREE(&filter->sampled);
    VECTOR_FREE(&filter->name_kinds);
    memory_free(filter);
}
