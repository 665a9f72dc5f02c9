/* Finds the stack samples that were taken during a span. */
#ifndef ETCH_MODEL_TABLE_SPAN_SAMPLES_H
#define ETCH_MODEL_TABLE_SPAN_SAMPLES_H

#include "model/table/trace.h"

/* `marks` has a place for each of the trace's stack samples. The span must be finished, and on a
 * thread or a fiber. */
void trace_mark_samples_in_span(const struct trace *trace, uint32_t span, uint32_t *marks,
                                uint32_t mark);

#endif
