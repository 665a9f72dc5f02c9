/* The stack machine that gives every span its parent, depth and self time.
 * It sees spans that are not selected too, since they still take time from their parents. */
#include "model/assembly.h"

#include <string.h>

void nesting_init(struct span_stack *stack, struct builder *builder, track_id track) {
    stack->builder = builder;
    stack->sink = builder->sink;
    stack->track = track;
    stack->is_selected = selector_has_track(&builder->selector, track);
}

/* Fills in what is known at a span's start, within `outer` if there is one. Says if it is selected.
 */
static inline bool start_span(struct span_stack *stack, const struct open_span *outer,
                              struct span *span, string_id category, string_id name, unsigned flags,
                              int64_t start_ns) {
    /* Field by field, because gcc clears a struct of this size with a slow string instruction. */
    span->track = stack->track;
    span->category = category;
    span->name = name;
    span->flags = flags;
    span->handle = NONE;
    span->parent = NONE;
    span->depth = 0;
    span->start_ns = start_ns;
    span->cpu_ns = UNKNOWN;
    span->args = (struct arg_list){0};
    span->async = NULL;
    if (outer) {
        span->parent = outer->is_selected ? outer->span.handle : outer->span.parent;
        span->depth = outer->span.depth + outer->is_selected;
    }
    bool is_selected = stack->is_selected && start_ns != UNKNOWN &&
                       selector_has_event(&stack->builder->selector, category, name, start_ns);
    if (is_selected && stack->sink->span_open) {
        span->handle = stack->sink->span_open(stack->sink, span);
    }
    return is_selected;
}

struct open_span *nesting_open(struct span_stack *stack, string_id category, string_id name,
                               unsigned flags, int64_t start_ns) {
    VECTOR_EXTEND(&stack->slots, stack->depth + 1);
    struct open_span *open = &stack->slots.items[stack->depth++];
    open->covered_ns = 0;
    open->covered_until_ns = start_ns;
    open->is_selected = start_span(stack, stack->depth > 1 ? open - 1 : NULL, &open->span, category,
                                   name, flags, start_ns);
    return open;
}

/* Counts the part of a child that no earlier child covered. */
static void cover(struct open_span *parent, int64_t start_ns, int64_t end_ns) {
    if (start_ns < parent->covered_until_ns) {
        start_ns = parent->covered_until_ns;
    }
    if (end_ns > start_ns && start_ns != UNKNOWN) {
        parent->covered_ns += end_ns - start_ns;
        parent->covered_until_ns = end_ns;
    }
}

/* The slot moves above the others, keeping its buffer of values. */
static void remove_from_middle(struct open_span *open, size_t level) {
    struct open_span closed = *open;
    memmove(open, open + 1, level * sizeof *open);
    open[level] = closed;
}

void nesting_close(struct span_stack *stack, size_t level, int64_t duration_ns) {
    struct open_span *open = nesting_at(stack, level);
    struct open_span *parent = level + 1 < stack->depth ? open - 1 : NULL;
    struct span *span = &open->span;
    span->duration_ns = duration_ns;
    if (duration_ns == UNKNOWN) {
        span->self_ns = UNKNOWN;
        span->cpu_ns = UNKNOWN;
        if (parent && open->covered_ns > 0) {
            /* All that is known of its time is what its own children took. */
            cover(parent, open->covered_until_ns - open->covered_ns, open->covered_until_ns);
        }
    } else {
        int64_t end_ns = span->start_ns + duration_ns;
        if (level > 0) {
            cover(open, open[1].span.start_ns, end_ns);
        }
        span->self_ns = duration_ns > open->covered_ns ? duration_ns - open->covered_ns : 0;
        if (parent) {
            cover(parent, span->start_ns, end_ns);
        }
    }
    if (open->is_selected && stack->sink->span_close) {
        stack->sink->span_close(stack->sink, span);
    }
    if (level > 0) {
        remove_from_middle(open, level);
    }
    stack->depth--;
}

void nesting_add_leaf(struct span_stack *stack, const struct event *begin, int64_t end_ns) {
    struct open_span *parent = stack->depth > 0 ? nesting_at(stack, 0) : NULL;
    if (parent) {
        cover(parent, begin->time_ns, end_ns);
    }
    struct span span;
    if (start_span(stack, parent, &span, begin->category, begin->name, begin->flags,
                   begin->time_ns) &&
        stack->sink->span_close) {
        span.duration_ns = end_ns - begin->time_ns;
        span.self_ns = span.duration_ns;
        stack->sink->span_close(stack->sink, &span);
    }
}

void nesting_free(struct span_stack *stack) {
    for (size_t i = 0; i < stack->slots.count; i++) {
        VECTOR_FREE(&stack->slots.items[i].args);
    }
    VECTOR_FREE(&stack->slots);
}
