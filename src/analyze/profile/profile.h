/* The time that stack samples charge to each function. It keeps sums by stack, and no samples. */
#ifndef ETCH_ANALYZE_PROFILE_PROFILE_H
#define ETCH_ANALYZE_PROFILE_PROFILE_H

#include "model/table/trace.h"

enum profile_side {
    PROFILE_ON_CPU,
    PROFILE_OFF_CPU,
    PROFILE_SIDE_COUNT
};

struct function_time {
    int64_t self_ns;  /* see frames.h */
    int64_t total_ns; /* with all that it called; recursion counts once */
    /* The innermost frame of the stack that gave it the most self time, or NONE; and its own frame
     * in that stack. */
    uint32_t heaviest_stack;
    uint32_t heaviest_frame;
};

struct profile_function {
    string_id name;
    string_id module;
    uint32_t frame; /* any of its own */
    struct function_time sides[PROFILE_SIDE_COUNT];
};

struct stack_time {
    int64_t sides_ns[PROFILE_SIDE_COUNT];
};

struct profile {
    struct sink sink;
    VECTOR(struct stack_time) stacks; /* by innermost frame */
    uint64_t sample_counts[PROFILE_SIDE_COUNT];
    int64_t sampled_ns[PROFILE_SIDE_COUNT];
    VECTOR(struct profile_function) functions;
};

/* Fill it through its sink, or with profile_add_samples_in_spans(). */
void profile_init(struct profile *profile);
/* Takes the samples that fell in any of the trace's spans. */
void profile_add_samples_in_spans(struct profile *profile, const struct trace *trace);
/* Makes the functions, once every sample is in. */
void profile_add_up(struct profile *profile, const struct catalog *catalog);
/* The most self time first, then the most total time, and then by name. */
void profile_sort(struct profile *profile, const struct catalog *catalog, enum profile_side side);
void profile_free(struct profile *profile);

#endif
