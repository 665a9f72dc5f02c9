/* Random traces that have some of everything the model can hold. */
#ifndef ETCH_TESTS_RANDOM_TRACE_H
#define ETCH_TESTS_RANDOM_TRACE_H

#include "model/table/trace.h"

/* The same seed gives the same trace. Times lie close together, so that ties are common.
 * A recordable trace has only what an .etch file can hold. */
struct trace *random_trace_create(uint64_t seed, bool is_recordable);

#endif
