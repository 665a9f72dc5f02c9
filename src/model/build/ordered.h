/* The builder's fast lane, for a reader that knows which span each end belongs to and meets a
 * track's events in time order. Spans go straight to the sink, so memory does not grow with them.
 *
 * A level counts open spans from the innermost, which is 0, and must be below the depth. Times
 * must not go back, and must be within TIME_LIMIT_NS. */
#ifndef ETCH_MODEL_ORDERED_H
#define ETCH_MODEL_ORDERED_H

#include "model/build/builder.h"

struct span_stack;

/* Says that one more stream will bring spans of this process. If several do, their spans must be
 * nested in each other, so they wait and are sorted after all. Call it before any stack is made. */
void builder_expect_stream(struct builder *builder, process_id process, uint64_t stream_id);
/* Says that the stream's turn has come. False if it has had one already. */
bool builder_begin_stream(struct builder *builder, process_id process, uint64_t stream_id);
/* As builder_wants_args(), for events near the end of a stream. */
bool builder_wants_last_args(struct builder *builder);

struct span_stack *stack_create(struct builder *builder, track_id track);
/* The spans still open become incomplete. */
void stack_free(struct span_stack *stack);

size_t stack_depth(const struct span_stack *stack);
/* What the reader gave to stack_begin(), to know the span again. */
uint64_t stack_tag(const struct span_stack *stack, size_t level);

enum open_span_selection {
    OPEN_SPAN_NOT_SELECTED,
    OPEN_SPAN_OVERLAPS,
    OPEN_SPAN_STARTS_SELECTED,
};

/* What an open span is, if it lasts until `time_ns`. */
enum open_span_selection stack_selection(const struct span_stack *stack, size_t level,
                                         int64_t time_ns);

/* The event's kind and track are not used. */
void stack_begin(struct span_stack *stack, const struct event *event, uint64_t tag);
/* Holds the place of a span of which nothing is known. It is never handed on. */
void stack_begin_unknown(struct span_stack *stack);
void stack_end(struct span_stack *stack, size_t level, const struct event *event);
/* A quicker begin and end, for a span with no children, values or CPU time. False if this stack
 * needs them one by one. */
bool stack_leaf(struct span_stack *stack, const struct event *begin, int64_t end_ns);
/* For spans that went to a fork or are not selected, and took `covered_ns` between these times. */
void stack_pass_over(struct span_stack *stack, int64_t first_ns, int64_t last_ns,
                     int64_t covered_ns);
/* Closes a span as incomplete. */
void stack_abandon(struct span_stack *stack, size_t level);
void stack_add_args(struct span_stack *stack, size_t level, struct arg_list args);
/* Binds the event's links to an open span. */
void stack_link(struct span_stack *stack, size_t level, const struct event *event);
void stack_instant(struct span_stack *stack, const struct event *event);

#endif
