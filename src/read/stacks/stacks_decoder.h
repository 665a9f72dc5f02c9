/* Turns what the stack sampler wrote (format/stacks.h) into the model's frames and samples.
 *
 * All of an input's definitions must come before its first record. Unknown kinds are passed over,
 * and malformed ones are counted in a warning. It does nothing if the sink wants no samples. */
#ifndef ETCH_READ_STACKS_STACKS_DECODER_H
#define ETCH_READ_STACKS_STACKS_DECODER_H

#include "model/build/builder.h"

struct stacks_decoder;

struct stacks_decoder *stacks_decoder_create(struct builder *builder);
void stacks_decoder_define(struct stacks_decoder *decoder, unsigned kind, const void *bytes,
                           size_t length);
/* `clock_offset_ns` is added to the process's CLOCK_MONOTONIC to give the trace's times. */
void stacks_decoder_record(struct stacks_decoder *decoder, process_id process,
                           int64_t clock_offset_ns, unsigned kind, const void *bytes,
                           size_t length);
/* It may be NULL. */
void stacks_decoder_free(struct stacks_decoder *decoder);

#endif
