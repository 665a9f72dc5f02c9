/* Adds to a random trace what no program declares: thread states, stack samples and the like. */
#ifndef ETCH_TESTS_RANDOM_CONTEXT_H
#define ETCH_TESTS_RANDOM_CONTEXT_H

#include "model/build/builder.h"

/* `other` is a second thread of the same process. */
void random_context_add(struct builder *builder, uint64_t seed, int64_t epoch_ns, track_id thread,
                        track_id other);

#endif
