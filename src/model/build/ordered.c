#include "model/build/ordered.h"

#include "model/build/stages.h"

struct span_stack {
    struct nesting nesting;
    struct builder *builder;
    bool waits; /* finished spans go to the pending tracks, and not to the sink */
    int64_t latest_ns;
};

/* Where a stack's spans go when they must wait: nowhere, since close_span() passes them on. */
static struct sink no_sink;

enum stream_stage {
    STREAM_EXPECTED,
    STREAM_BEGUN
};

void builder_expect_stream(struct builder *builder, process_id process, uint64_t stream_id) {
    uint32_t *seen = map_place(&builder->streams, process, stream_id);
    if (*seen == MAP_ABSENT) {
        *seen = STREAM_EXPECTED;
        VECTOR_EXTEND(&builder->stream_counts, (size_t)process + 1);
        builder->stream_counts.items[process]++;
    }
}

bool builder_begin_stream(struct builder *builder, process_id process, uint64_t stream_id) {
    uint32_t *stage = map_place(&builder->streams, process, stream_id);
    bool is_new = *stage != STREAM_BEGUN;
    *stage = STREAM_BEGUN;
    return is_new;
}

bool builder_wants_last_args(struct builder *builder) {
    return builder->environment.sink->wants_args ||
           (builder->environment.sink->wants_last_args &&
            builder_source(builder)->state != SOURCE_CLEAN);
}

struct span_stack *stack_create(struct builder *builder, track_id track) {
    struct span_stack *stack = memory_allocate(1, sizeof *stack);
    stack->builder = builder;
    nesting_init(&stack->nesting, &builder->nesting, track);
    if (builder_track_is_shared(builder, track)) {
        stack->waits = true;
        stack->nesting.sink = &no_sink;
    }
    catalog_track(builder->environment.catalog, track)->is_streamed = !stack->waits;
    return stack;
}

size_t stack_depth(const struct span_stack *stack) {
    return stack->nesting.depth;
}

uint64_t stack_tag(const struct span_stack *stack, size_t level) {
    return nesting_at(&stack->nesting, level)->tag;
}

enum open_span_selection stack_selection(const struct span_stack *stack, size_t level,
                                         int64_t time_ns) {
    const struct open_span *open = nesting_at(&stack->nesting, level);
    if (open->choice == SPAN_UNDECIDED && open->counted.from_ns <= time_ns) {
        return OPEN_SPAN_OVERLAPS;
    }
    if (open->choice != SPAN_SELECTED) {
        return OPEN_SPAN_NOT_SELECTED;
    }
    return open->counted.from_ns == open->span.start_ns ? OPEN_SPAN_STARTS_SELECTED
                                                        : OPEN_SPAN_OVERLAPS;
}

static void note_time(struct span_stack *stack, int64_t time_ns) {
    stack->latest_ns = time_ns;
    extent_include(&catalog_track(stack->builder->environment.catalog, stack->nesting.track)->life,
                   time_ns);
}

void stack_add_args(struct span_stack *stack, size_t level, struct arg_list args) {
    struct open_span *open = nesting_at(&stack->nesting, level);
    if (args.count > 0 && (open->choice != SPAN_LEFT_OUT || stack->waits)) {
        VECTOR_APPEND(&open->args, args.items, args.count);
    }
}

static void open_span(struct span_stack *stack, const struct event *event, unsigned flags,
                      uint64_t tag) {
    struct open_span *open = nesting_open(&stack->nesting, event->category, event->name,
                                          event->flags | flags, event->time_ns);
    open->span.cpu_ns = event->cpu_ns; /* the clock, until the end makes it a difference */
    open->tag = tag;
    open->args.count = 0;
    stack_add_args(stack, 0, event->args);
}

static void make_wait(const struct span_stack *stack, const struct span *span,
                      int64_t duration_ns) {
    struct event event = {
        .kind = span->flags & SPAN_INSTANT ? EVENT_INSTANT : EVENT_COMPLETE,
        .flags = span->flags,
        .track = stack->nesting.track,
        .category = span->category,
        .name = span->name,
        .time_ns = span->start_ns,
        .duration_ns = duration_ns,
        .cpu_ns = span->cpu_ns,
        .args = span->args,
    };
    if (duration_ns == UNKNOWN && !(span->flags & SPAN_OPEN_AT_END)) {
        /* It must not take in the spans that follow it. */
        event.flags |= EVENT_ABANDONED;
        event.duration_ns =
            stack->latest_ns > span->start_ns ? stack->latest_ns - span->start_ns : 0;
    }
    builder_add(stack->builder, &event);
}

static void close_span(struct span_stack *stack, size_t level, int64_t duration_ns) {
    struct open_span *open = nesting_at(&stack->nesting, level);
    if (open->args.count > 0) {
        size_t count = args_drop_repeated_keys(&stack->builder->pending.marks, open->args.items,
                                               open->args.count);
        open->span.args = (struct arg_list){open->args.items, count};
    }
    if (stack->waits && open->span.start_ns != UNKNOWN) {
        make_wait(stack, &open->span, duration_ns);
    }
    nesting_close(&stack->nesting, level, duration_ns);
}

void stack_begin(struct span_stack *stack, const struct event *event, uint64_t tag) {
    note_time(stack, event->time_ns);
    open_span(stack, event, 0, tag);
}

void stack_begin_unknown(struct span_stack *stack) {
    open_span(stack, &(struct event){.time_ns = UNKNOWN, .cpu_ns = UNKNOWN}, 0, 0);
}

void stack_end(struct span_stack *stack, size_t level, const struct event *event) {
    struct span *span = &nesting_at(&stack->nesting, level)->span;
    note_time(stack, event->time_ns);
    stack_add_args(stack, level, event->args);
    bool has_cpu = span->cpu_ns != UNKNOWN && event->cpu_ns >= span->cpu_ns;
    span->cpu_ns = has_cpu ? event->cpu_ns - span->cpu_ns : UNKNOWN;
    bool has_duration = span->start_ns != UNKNOWN && event->time_ns >= span->start_ns;
    close_span(stack, level, has_duration ? event->time_ns - span->start_ns : UNKNOWN);
}

bool stack_leaf(struct span_stack *stack, const struct event *begin, int64_t end_ns) {
    if (stack->waits) {
        return false;
    }
    struct extent *life =
        &catalog_track(stack->builder->environment.catalog, stack->nesting.track)->life;
    extent_include(life, begin->time_ns);
    life->last_ns = end_ns > life->last_ns ? end_ns : life->last_ns;
    stack->latest_ns = end_ns;
    nesting_add_leaf(&stack->nesting, begin, end_ns);
    return true;
}

void stack_pass_over(struct span_stack *stack, int64_t first_ns, int64_t last_ns,
                     int64_t covered_ns) {
    note_time(stack, first_ns);
    note_time(stack, last_ns);
    nesting_pass_over(&stack->nesting, (struct time_range){first_ns, last_ns}, covered_ns);
}

void stack_abandon(struct span_stack *stack, size_t level) {
    nesting_reach(&stack->nesting, stack->latest_ns);
    close_span(stack, level, UNKNOWN);
}

void stack_instant(struct span_stack *stack, const struct event *event) {
    note_time(stack, event->time_ns);
    open_span(stack, event, SPAN_INSTANT, 0);
    close_span(stack, 0, 0);
}

void stack_link(struct span_stack *stack, size_t level, const struct event *event) {
    note_time(stack, event->time_ns);
    struct event link = *event;
    link.kind = EVENT_LINK;
    link.track = stack->nesting.track;
    link.category = 0; /* ends match by id alone */
    link.name = 0;
    if (stack->waits) {
        builder_add(stack->builder, &link);
    } else {
        nesting_bind(&stack->nesting, level, links_add(&stack->builder->links, &link));
    }
}

void stack_free(struct span_stack *stack) {
    nesting_reach(&stack->nesting, INT64_MAX);
    while (stack->nesting.depth > 0) {
        nesting_at(&stack->nesting, 0)->span.flags |= SPAN_OPEN_AT_END;
        stack_abandon(stack, 0);
    }
    nesting_free(&stack->nesting);
    memory_free(stack);
}
