#include "model/table/span_samples.h"

#include "base/bisect.h"

/* The place of the thread's first sample at or after the time. */
static size_t find_sample(const struct trace *trace, track_id thread, int64_t time_ns) {
    const struct stack_sample *samples = trace->stack_samples.items;
    return PARTITION_POINT(i, 0, trace->stack_samples.count,
                           samples[i].thread != thread ? samples[i].thread < thread
                                                       : samples[i].time_ns < time_ns);
}

/* The place of the fiber's first run that ends after the time. */
static size_t find_run(const struct trace *trace, track_id fiber, int64_t time_ns) {
    const struct fiber_run *runs = trace->fiber_runs.items;
    return PARTITION_POINT(i, 0, trace->fiber_runs.count,
                           runs[i].fiber != fiber ? runs[i].fiber < fiber
                                                  : runs[i].end_ns <= time_ns);
}

static void mark_samples(const struct trace *trace, track_id thread, int64_t from_ns, int64_t to_ns,
                         uint32_t *marks, uint32_t mark) {
    size_t end = find_sample(trace, thread, to_ns);
    for (size_t i = find_sample(trace, thread, from_ns); i < end; i++) {
        marks[i] = mark;
    }
}

void trace_mark_samples_in_span(const struct trace *trace, uint32_t span, uint32_t *marks,
                                uint32_t mark) {
    if (trace->stack_samples.count == 0) {
        return;
    }
    track_id track = trace->spans.track[span];
    int64_t start_ns = trace->spans.start_ns[span];
    int64_t end_ns = start_ns + trace->spans.duration_ns[span];
    mark_samples(trace, track, start_ns, end_ns, marks, mark);
    for (size_t i = find_run(trace, track, start_ns); i < trace->fiber_runs.count; i++) {
        const struct fiber_run *run = &trace->fiber_runs.items[i];
        if (run->fiber != track || run->start_ns >= end_ns) {
            return;
        }
        mark_samples(trace, run->thread, run->start_ns > start_ns ? run->start_ns : start_ns,
                     run->end_ns < end_ns ? run->end_ns : end_ns, marks, mark);
    }
}
