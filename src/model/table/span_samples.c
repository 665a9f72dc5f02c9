#include "model/table/span_samples.h"

/* The place of the thread's first sample at or after the time. */
static size_t find_sample(const struct trace *trace, track_id thread, int64_t time_ns) {
    size_t low = 0;
    for (size_t high = trace->stack_samples.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        const struct stack_sample *sample = &trace->stack_samples.items[middle];
        bool is_earlier =
            sample->thread != thread ? sample->thread < thread : sample->time_ns < time_ns;
        low = is_earlier ? middle + 1 : low;
        high = is_earlier ? high : middle;
    }
    return low;
}

/* The place of the fiber's first run that ends after the time. */
static size_t find_run(const struct trace *trace, track_id fiber, int64_t time_ns) {
    size_t low = 0;
    for (size_t high = trace->fiber_runs.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        const struct fiber_run *run = &trace->fiber_runs.items[middle];
        bool is_earlier = run->fiber != fiber ? run->fiber < fiber : run->end_ns <= time_ns;
        low = is_earlier ? middle + 1 : low;
        high = is_earlier ? high : middle;
    }
    return low;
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
