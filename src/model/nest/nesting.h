/* The stack machine that gives every span its parent, depth and self time, and hands the selected
 * ones to the sink. It sees the others too, since they still take time from their parents.
 *
 * A level counts open spans from the innermost, which is 0. */
#ifndef ETCH_MODEL_NEST_NESTING_H
#define ETCH_MODEL_NEST_NESTING_H

#include "model/pair/links.h"
#include "model/types/arg_merge.h"
#include "model/types/loss_index.h"

enum span_choice {
    SPAN_LEFT_OUT,
    SPAN_SELECTED,
    /* It began outside the selected times, and is selected if it lasts into them. */
    SPAN_UNDECIDED,
};

struct open_span {
    struct span span;
    enum span_choice choice;
    uint32_t links;            /* ends that wait for an undecided span's handle */
    struct time_range counted; /* the time that can be its self time */
    int64_t covered_ns; /* by children or by losses, which so far reach to covered_until_ns */
    int64_t covered_until_ns;

    /* For whoever feeds the stack. */
    int64_t end_ns;
    uint32_t begin_depth;
    uint64_t tag;
    arg_vector args; /* it stays with the slot, to be used again */
};

/* What the stacks of all tracks share. */
struct nesting_shared {
    struct environment *environment;
    struct link_joiner *links;
    struct loss_index losses;
};

struct nesting {
    struct nesting_shared *shared;
    struct selector *selector;
    struct sink *sink;
    track_id track;
    bool is_selected;
    struct time_cursor cursor;
    int64_t undecided_until_ns; /* no undecided span is selected by this time */
    size_t depth;
    VECTOR(struct open_span) slots;
};

/* For a stack that is zeroed, or empty after use on another track. */
void nesting_init(struct nesting *stack, struct nesting_shared *shared, track_id track);
/* `start_ns` may be UNKNOWN, for a span that only holds a place. */
struct open_span *nesting_open(struct nesting *stack, string_id category, string_id name,
                               unsigned flags, int64_t start_ns);
/* Says that the open spans last until this time, which selects those that reach a selected one. */
void nesting_reach(struct nesting *stack, int64_t time_ns);
/* `duration_ns` may be UNKNOWN. */
void nesting_close(struct nesting *stack, size_t level, int64_t duration_ns);
/* Opens and closes a span that has nothing inside it. */
void nesting_add_leaf(struct nesting *stack, const struct event *begin, int64_t end_ns);
/* Takes the time of children that the stack is not shown from the innermost span's own. They lie
 * wholly inside the selected times or wholly outside, and no events among them were lost. */
void nesting_pass_over(struct nesting *stack, struct time_range times, int64_t covered_ns);
/* Binds a list of link ends to an open span. */
void nesting_bind(struct nesting *stack, size_t level, uint32_t links);
void nesting_free(struct nesting *stack);

static inline struct open_span *nesting_at(const struct nesting *stack, size_t level) {
    return &stack->slots.items[stack->depth - 1 - level];
}

#endif
