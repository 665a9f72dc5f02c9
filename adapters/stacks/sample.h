/* One sample, laid out as format/stacks.h says. The caller holds the sampler's lock. */
#ifndef ETCH_STACKS_SAMPLE_H
#define ETCH_STACKS_SAMPLE_H

#include "format/stacks.h"
#include "unwind/stack_copy.h"

struct sample {
    size_t body_bytes;
    struct stacks_sample header;
    uint8_t body[STACKS_SAMPLE_MOST_BYTES - sizeof(struct stacks_sample)];
};

/* A sample whose stack is unknown so far. */
void sample_start(struct sample *sample, pid_t tid, const char *thread_name, unsigned flags);
void sample_set_stack(struct sample *sample, const struct stack_copy *copy);
void sample_record(struct sample *sample, int64_t time_ns, int64_t weight_ns);

#endif
