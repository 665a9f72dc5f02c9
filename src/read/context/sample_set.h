/* Gathers the stack samples of another tool's profiler. Most of these do not say how much time a
 * sample stands for, so the samples wait until their spacing is known. A zeroed set is empty. */
#ifndef ETCH_READ_CONTEXT_SAMPLE_SET_H
#define ETCH_READ_CONTEXT_SAMPLE_SET_H

#include "model/build/builder.h"

/* Given in place of a weight. */
enum {
    /* The sampler runs by the wall clock: a sample lasts until its thread's next. */
    WEIGHT_UNTIL_NEXT = -1,
    /* The sampler runs only while the thread does: a sample is worth the usual interval. */
    WEIGHT_OF_INTERVAL = -2,
};

struct sample_set {
    VECTOR(struct stack_sample) samples;
    struct map places; /* function, file, module and line, to a number */
    struct map frames; /* caller and place, to the catalog's frame */
};

/* Finds or adds a frame of the catalog. */
uint32_t sample_set_frame(struct sample_set *set, struct catalog *catalog,
                          struct stack_frame frame);
void sample_set_add(struct sample_set *set, struct stack_sample sample);
void sample_set_hand_on(struct sample_set *set, struct builder *builder);
void sample_set_free(struct sample_set *set);

#endif
