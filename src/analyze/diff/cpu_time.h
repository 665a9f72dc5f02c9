/* A span's CPU time: as it was measured, or else its duration less its thread's recorded waits. */
#ifndef ETCH_ANALYZE_DIFF_CPU_TIME_H
#define ETCH_ANALYZE_DIFF_CPU_TIME_H

#include "model/table/trace.h"

struct cpu_times {
    const struct trace *trace;
    int64_t *waited_before_ns; /* for each thread state, its thread's waits before it */
};

struct cpu_times cpu_times_create(const struct trace *trace);
/* Of a finished span. UNKNOWN if the trace tells it in neither way. */
int64_t cpu_times_of_span(const struct cpu_times *times, uint32_t row);
void cpu_times_free(struct cpu_times *times);

#endif
