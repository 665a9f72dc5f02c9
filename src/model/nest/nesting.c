#include "model/nest/nesting.h"

#include <string.h>

void nesting_init(struct nesting *stack, struct nesting_shared *shared, track_id track) {
    stack->shared = shared;
    stack->selector = &shared->environment->selector;
    stack->sink = shared->environment->sink;
    stack->track = track;
    stack->is_selected = selector_has_track(stack->selector, track);
    stack->undecided_until_ns = INT64_MAX;
}

static inline void place_under(struct span *span, const struct open_span *outer) {
    span->parent = NONE;
    span->depth = 0;
    if (outer) {
        bool is_selected = outer->choice == SPAN_SELECTED;
        span->parent = is_selected ? outer->span.handle : outer->span.parent;
        span->depth = outer->span.depth + is_selected;
    }
}

/* For a span whose track and time are selected. */
static inline enum span_choice choose_by_name(struct nesting *stack, struct span *span) {
    if (!selector_take_name(stack->selector, span->category, span->name)) {
        return SPAN_LEFT_OUT;
    }
    if (stack->sink->span_open) {
        span->handle = stack->sink->span_open(stack->sink, span);
    }
    return SPAN_SELECTED;
}

/* Outer spans go first, so the sink still meets a track's spans in order of start. */
static __attribute__((noinline)) void decide_open_spans(struct nesting *stack, int64_t time_ns) {
    stack->undecided_until_ns = INT64_MAX;
    for (size_t i = 0; i < stack->depth; i++) {
        struct open_span *open = &stack->slots.items[i];
        if (open->choice != SPAN_SELECTED) {
            place_under(&open->span, i > 0 ? open - 1 : NULL);
        }
        if (open->choice != SPAN_UNDECIDED) {
            continue;
        }
        if (open->counted.from_ns < time_ns) {
            open->choice = choose_by_name(stack, &open->span);
            links_bind(stack->shared->links, open->links, &open->span);
        } else if (open->counted.from_ns < stack->undecided_until_ns) {
            stack->undecided_until_ns = open->counted.from_ns;
        }
    }
}

void nesting_reach(struct nesting *stack, int64_t time_ns) {
    if (time_ns > stack->undecided_until_ns) {
        decide_open_spans(stack, time_ns);
    }
}

/* Does a span that starts now lie in the selected times? If so, those around it do too. */
static inline bool starts_selected(struct nesting *stack, int64_t start_ns) {
    if (!stack->is_selected || start_ns == UNKNOWN ||
        !time_cursor_seek(&stack->cursor, stack->selector->ranges, start_ns)) {
        return false;
    }
    nesting_reach(stack, start_ns + 1);
    return true;
}

/* Field by field, because gcc clears a struct of this size with a slow string instruction. */
static inline void start_span(const struct nesting *stack, struct span *span, string_id category,
                              string_id name, unsigned flags, int64_t start_ns) {
    span->track = stack->track;
    span->category = category;
    span->name = name;
    span->flags = flags;
    span->handle = NONE;
    span->start_ns = start_ns;
    span->cpu_ns = UNKNOWN;
    span->args = (struct arg_list){0};
    span->async = NULL;
    place_under(span, stack->depth > 0 ? nesting_at(stack, 0) : NULL);
}

/* The events before and after the range may never be read, so self time counts only within it. */
static void leave_undecided(struct nesting *stack, struct open_span *open) {
    struct time_ranges ranges = stack->selector->ranges;
    size_t next = time_ranges_next(ranges, open->span.start_ns);
    if (next < ranges.count) {
        open->choice = SPAN_UNDECIDED;
        open->links = NONE;
        open->counted = ranges.items[next];
        if (open->counted.from_ns < stack->undecided_until_ns) {
            stack->undecided_until_ns = open->counted.from_ns;
        }
    }
}

struct open_span *nesting_open(struct nesting *stack, string_id category, string_id name,
                               unsigned flags, int64_t start_ns) {
    bool is_selected = starts_selected(stack, start_ns);
    VECTOR_EXTEND(&stack->slots, stack->depth + 1);
    struct open_span *open = &stack->slots.items[stack->depth];
    start_span(stack, &open->span, category, name, flags, start_ns);
    stack->depth++;
    open->counted = (struct time_range){start_ns, INT64_MAX};
    open->choice = is_selected ? choose_by_name(stack, &open->span) : SPAN_LEFT_OUT;
    if (!is_selected && stack->sink->keeps_overlap && stack->is_selected && start_ns != UNKNOWN) {
        leave_undecided(stack, open);
    }
    open->covered_ns = 0;
    open->covered_until_ns = open->counted.from_ns;
    return open;
}

static inline bool has_losses(const struct nesting *stack) {
    return stack->selector->catalog->losses.count > 0;
}

static int64_t lost_ns(struct nesting *stack, int64_t from_ns, int64_t to_ns) {
    return loss_index_lost_ns(&stack->shared->losses, stack->selector->catalog, stack->track,
                              (struct time_range){from_ns, to_ns});
}

/* Counts the part of a child that no earlier child covered, and what was lost between the two. */
static inline void cover(struct nesting *stack, struct open_span *parent, int64_t start_ns,
                         int64_t end_ns) {
    start_ns = start_ns < parent->covered_until_ns ? parent->covered_until_ns : start_ns;
    end_ns = end_ns > parent->counted.to_ns ? parent->counted.to_ns : end_ns;
    if (end_ns > start_ns && start_ns != UNKNOWN) {
        if (has_losses(stack) && parent->covered_until_ns != UNKNOWN) {
            parent->covered_ns += lost_ns(stack, parent->covered_until_ns, start_ns);
        }
        parent->covered_ns += end_ns - start_ns;
        parent->covered_until_ns = end_ns;
    }
}

static inline int64_t self_time(struct nesting *stack, const struct open_span *open,
                                int64_t end_ns) {
    end_ns = end_ns > open->counted.to_ns ? open->counted.to_ns : end_ns;
    int64_t self_ns = end_ns - open->counted.from_ns - open->covered_ns;
    if (has_losses(stack)) {
        self_ns -= lost_ns(stack, open->covered_until_ns, end_ns);
    }
    return self_ns > 0 ? self_ns : 0;
}

/* The slot moves above the others, keeping its buffer of values. */
static void remove_from_middle(struct open_span *open, size_t level) {
    struct open_span closed = *open;
    memmove(open, open + 1, level * sizeof *open);
    open[level] = closed;
}

void nesting_close(struct nesting *stack, size_t level, int64_t duration_ns) {
    struct open_span *open = nesting_at(stack, level);
    struct open_span *parent = level + 1 < stack->depth ? open - 1 : NULL;
    struct span *span = &open->span;
    span->duration_ns = duration_ns;
    if (duration_ns == UNKNOWN) {
        span->self_ns = UNKNOWN;
        span->cpu_ns = UNKNOWN;
        if (parent && open->covered_ns > 0) {
            /* All that is known of its time is what its own children took. */
            cover(stack, parent, open->covered_until_ns - open->covered_ns, open->covered_until_ns);
        }
    } else {
        int64_t end_ns = span->start_ns + duration_ns;
        nesting_reach(stack, end_ns);
        if (level > 0) {
            cover(stack, open, open[1].span.start_ns, end_ns);
        }
        if (open->choice == SPAN_SELECTED) {
            span->self_ns = self_time(stack, open, end_ns);
        }
        if (parent) {
            cover(stack, parent, span->start_ns, end_ns);
        }
    }
    if (open->choice == SPAN_SELECTED && stack->sink->span_close) {
        stack->sink->span_close(stack->sink, span);
    }
    if (level > 0) {
        remove_from_middle(open, level);
    }
    stack->depth--;
}

void nesting_add_leaf(struct nesting *stack, const struct event *begin, int64_t end_ns) {
    int64_t start_ns = begin->time_ns;
    bool is_selected = starts_selected(stack, start_ns);
    if (!is_selected && stack->sink->keeps_overlap && end_ns > stack->cursor.around.to_ns) {
        nesting_open(stack, begin->category, begin->name, begin->flags, start_ns);
        nesting_close(stack, 0, end_ns - start_ns);
        return;
    }
    if (stack->depth > 0) {
        cover(stack, nesting_at(stack, 0), start_ns, end_ns);
    }
    if (!is_selected) {
        return;
    }
    struct span span;
    start_span(stack, &span, begin->category, begin->name, begin->flags, start_ns);
    if (choose_by_name(stack, &span) == SPAN_SELECTED && stack->sink->span_close) {
        span.duration_ns = end_ns - start_ns;
        span.self_ns =
            span.duration_ns - (has_losses(stack) ? lost_ns(stack, start_ns, end_ns) : 0);
        stack->sink->span_close(stack->sink, &span);
    }
}

void nesting_pass_over(struct nesting *stack, struct time_range times, int64_t covered_ns) {
    struct open_span *parent = stack->depth > 0 ? nesting_at(stack, 0) : NULL;
    if (parent && times.from_ns >= parent->covered_until_ns &&
        times.to_ns <= parent->counted.to_ns) {
        cover(stack, parent, times.from_ns, times.to_ns);
        parent->covered_ns -= times.to_ns - times.from_ns - covered_ns;
    }
}

void nesting_bind(struct nesting *stack, size_t level, uint32_t links) {
    struct open_span *open = nesting_at(stack, level);
    open->span.flags |= links != NONE ? SPAN_IS_LINKED : 0;
    if (open->choice == SPAN_UNDECIDED) {
        open->links = links_concatenate(stack->shared->links, links, open->links);
    } else if (links != NONE) {
        links_bind(stack->shared->links, links, &open->span);
    }
}

void nesting_free(struct nesting *stack) {
    for (size_t i = 0; i < stack->slots.count; i++) {
        VECTOR_FREE(&stack->slots.items[i].args);
    }
    VECTOR_FREE(&stack->slots);
}
