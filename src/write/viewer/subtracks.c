/* Plays each track's spans onto stacks, as a viewer would. A span goes directly on top of its
 * parent if it can, and else at the bottom of an empty stack. So no span gets a false parent. */
#include "write/viewer/subtracks.h"

#include "model/table/deferral.h"

enum {
    /* Perfetto drops a slice that would be the 513th on its stack. */
    MAX_DEPTH = 500,
    /* Trying every stack would be quadratic when all spans overlap. */
    STACKS_TO_TRY = 8,
};

struct stack {
    VECTOR(uint32_t) open;
    /* Perfetto puts the instants and empty spans of one time on top of each other. */
    int64_t empty_ns;
    size_t empty_count;
};

/* The subtracks of one kind. */
struct pool {
    VECTOR(uint32_t) stacks;
    size_t cursor; /* at the one that was used last */
};

struct planner {
    struct subtracks *subtracks;
    const struct span_columns *spans;
    size_t row_limit;
    track_id track;
    uint32_t earlier_count;      /* of the subtracks of other tracks */
    VECTOR(struct stack) stacks; /* the track's own, and then its subtracks' */
    struct pool pools[SUBTRACK_INCOMPLETE];
    uint32_t incomplete_stack; /* the latest, or 0 */
    size_t incomplete_count;   /* of the spans on it */
    struct map shown_parents;  /* of the spans on those; absent if they have none */
};

static uint32_t add_stack(struct planner *planner, enum subtrack_kind kind) {
    VECTOR_PUSH(&planner->subtracks->list, (struct subtrack){planner->track, kind});
    VECTOR_PUSH(&planner->stacks, (struct stack){0});
    return (uint32_t)planner->stacks.count - 1;
}

static void assign(struct planner *planner, uint32_t span, uint32_t stack) {
    struct subtracks *subtracks = planner->subtracks;
    if (!subtracks->of_span) {
        subtracks->of_span = memory_allocate(planner->row_limit, sizeof *subtracks->of_span);
    }
    subtracks->of_span[span] = planner->earlier_count + stack;
}

/* The nearest ancestor that can hold spans in a viewer, or NONE. */
static uint32_t shown_parent(const struct planner *planner, uint32_t span) {
    uint32_t parent = planner->spans->parent[span];
    if (parent != NONE &&
        subtrack_is_incomplete(planner->subtracks, subtrack_of(planner->subtracks, parent))) {
        return map_get(&planner->shown_parents, parent, 0);
    }
    return parent;
}

/* Takes off what is over when the span starts. Returns what is then on top, or NONE. */
static uint32_t top_at_start(const struct planner *planner, struct stack *stack, uint32_t span) {
    while (stack->open.count > 0 &&
           is_over_before(planner->spans, *VECTOR_LAST(&stack->open), span)) {
        stack->open.count--;
    }
    return stack->open.count > 0 ? *VECTOR_LAST(&stack->open) : NONE;
}

static bool has_room(const struct planner *planner, const struct stack *stack, uint32_t span) {
    bool joins_empty =
        planner->spans->duration_ns[span] == 0 && planner->spans->start_ns[span] == stack->empty_ns;
    return stack->open.count + (joins_empty ? stack->empty_count : 0) < MAX_DEPTH;
}

static uint32_t find_empty_stack(struct planner *planner, uint32_t span, enum subtrack_kind kind) {
    struct pool *pool = &planner->pools[kind];
    for (size_t tries = 0; tries < STACKS_TO_TRY && tries < pool->stacks.count; tries++) {
        uint32_t index = pool->stacks.items[pool->cursor];
        struct stack *stack = &planner->stacks.items[index];
        if (top_at_start(planner, stack, span) == NONE && has_room(planner, stack, span)) {
            return index;
        }
        pool->cursor = (pool->cursor + 1) % pool->stacks.count;
    }
    uint32_t index = add_stack(planner, kind);
    VECTOR_PUSH(&pool->stacks, index);
    return index;
}

static void push(const struct span_columns *spans, struct stack *stack, uint32_t span) {
    if (spans->duration_ns[span] == 0) {
        stack->empty_count = spans->start_ns[span] == stack->empty_ns ? stack->empty_count + 1 : 1;
        stack->empty_ns = spans->start_ns[span];
    }
    if (!(spans->flags[span] & SPAN_INSTANT)) {
        VECTOR_PUSH(&stack->open, span);
    }
}

static void place_cut_span(struct planner *planner, uint32_t span, uint32_t parent) {
    if (planner->incomplete_stack == 0 || planner->incomplete_count == MAX_DEPTH) {
        planner->incomplete_stack = add_stack(planner, SUBTRACK_INCOMPLETE);
        planner->incomplete_count = 0;
    }
    planner->incomplete_count++;
    assign(planner, span, planner->incomplete_stack);
    if (parent != NONE) {
        *map_place(&planner->shown_parents, span, 0) = parent;
    }
}

static void place_span(struct planner *planner, uint32_t span) {
    const struct span_columns *spans = planner->spans;
    uint32_t parent = shown_parent(planner, span);
    uint32_t parent_subtrack = parent == NONE ? 0 : subtrack_of(planner->subtracks, parent);
    uint32_t index = parent_subtrack ? parent_subtrack - planner->earlier_count : 0;
    struct stack *stack = &planner->stacks.items[index];
    uint32_t top = top_at_start(planner, stack, span);
    bool nests =
        top == NONE || (top == parent && shown_end_ns(spans, span) <= shown_end_ns(spans, top));
    bool fits = nests && has_room(planner, stack, span);
    if (spans->duration_ns[span] == UNKNOWN &&
        !(fits && index == 0 && spans->flags[span] & SPAN_OPEN_AT_END)) {
        place_cut_span(planner, span, parent);
        return;
    }
    if (!fits) {
        index = find_empty_stack(planner, span, nests ? SUBTRACK_DEEP : SUBTRACK_OVERLAPPING);
    }
    push(spans, &planner->stacks.items[index], span);
    if (index != 0) {
        assign(planner, span, index);
    }
}

static void plan_track(struct subtracks *subtracks, const struct trace *trace, track_id track) {
    struct planner planner = {
        .subtracks = subtracks,
        .spans = &trace->spans,
        .row_limit = trace_row_limit(trace),
        .track = track,
        .earlier_count = (uint32_t)subtracks->list.count,
    };
    VECTOR_EXTEND(&planner.stacks, 1);
    struct span_rows rows = trace_track_spans(trace, track);
    for (size_t i = 0; i < rows.count; i++) {
        place_span(&planner, rows.items[i]);
    }
    for (size_t i = 0; i < planner.stacks.count; i++) {
        VECTOR_FREE(&planner.stacks.items[i].open);
    }
    for (size_t i = 0; i < COUNT_OF(planner.pools); i++) {
        VECTOR_FREE(&planner.pools[i].stacks);
    }
    VECTOR_FREE(&planner.stacks);
    map_free(&planner.shown_parents);
}

void subtracks_plan(struct subtracks *subtracks, const struct trace *trace) {
    *subtracks = (struct subtracks){0};
    for (track_id track = 0; track < trace->catalog.tracks.count; track++) {
        plan_track(subtracks, trace, track);
    }
}

void subtracks_free(struct subtracks *subtracks) {
    VECTOR_FREE(&subtracks->list);
    memory_free(subtracks->of_span);
}

const char *subtrack_kind_name(enum subtrack_kind kind) {
    static const char *const names[] = {"overlapping", "deeper", "incomplete"};
    return names[kind];
}
