/* Adds up the stack samples that fell in each cause's time, and names the functions that grew. */
#ifndef ETCH_ANALYZE_EXPLAIN_CHARGE_FUNCTIONS_H
#define ETCH_ANALYZE_EXPLAIN_CHARGE_FUNCTIONS_H

#include "analyze/explain/result/cause.h"

/* A zeroed one is empty. */
struct sampled_stacks {
    VECTOR(struct sampled_stack) stacks;
    struct map index; /* (cause, frame) */
};

struct sampled_stack {
    uint32_t cause;
    uint32_t frame;
    double extra_ns;
    double typical_ns;
    size_t slow_samples;
};

/* `weight` is what a nanosecond there counts towards the extra time. */
void sampled_stacks_add(struct sampled_stacks *stacks, uint32_t cause,
                        const struct stack_sample *sample, double weight);
/* Gives the causes their functions, all but the shares. Frees the stacks. */
void sampled_stacks_finish(struct sampled_stacks *stacks, const struct catalog *catalog,
                           struct causes *causes);

#endif
