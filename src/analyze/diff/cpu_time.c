#include "analyze/diff/cpu_time.h"

#include "base/bisect.h"

static int64_t waited_until(const struct thread_state *state, int64_t time_ns) {
    int64_t end_ns = state->end_ns < time_ns ? state->end_ns : time_ns;
    return state->activity == THREAD_RUNNING ? 0 : end_ns - state->start_ns;
}

struct cpu_times cpu_times_create(const struct trace *trace) {
    const struct thread_state *states = trace->thread_states.items;
    int64_t *sums = memory_allocate(trace->thread_states.count, sizeof *sums);
    for (size_t i = 1; i < trace->thread_states.count; i++) {
        if (states[i].thread == states[i - 1].thread) {
            sums[i] = add_saturating(sums[i - 1], waited_until(&states[i - 1], INT64_MAX));
        }
    }
    return (struct cpu_times){trace, sums};
}

static int64_t thread_waited_until(const struct cpu_times *times, track_id thread,
                                   int64_t time_ns) {
    const struct thread_state *states = times->trace->thread_states.items;
    size_t later = PARTITION_POINT(i, 0, times->trace->thread_states.count,
                                   states[i].thread != thread ? states[i].thread < thread
                                                              : states[i].start_ns < time_ns);
    if (later == 0 || states[later - 1].thread != thread) {
        return 0;
    }
    return add_saturating(times->waited_before_ns[later - 1],
                          waited_until(&states[later - 1], time_ns));
}

int64_t cpu_times_of_span(const struct cpu_times *times, uint32_t row) {
    const struct span_columns *spans = &times->trace->spans;
    const struct catalog *catalog = &times->trace->catalog;
    if (spans->cpu_ns[row] != UNKNOWN) {
        return spans->cpu_ns[row];
    }
    const struct track *track = catalog_track(catalog, spans->track[row]);
    if (track->kind != TRACK_THREAD || track->process == NONE ||
        catalog->processes.items[track->process].context == CONTEXT_NONE) {
        return UNKNOWN;
    }
    int64_t start_ns = spans->start_ns[row];
    int64_t duration_ns = spans->duration_ns[row];
    int64_t waited_ns = thread_waited_until(times, spans->track[row], start_ns + duration_ns) -
                        thread_waited_until(times, spans->track[row], start_ns);
    return waited_ns < duration_ns ? duration_ns - waited_ns : 0;
}

void cpu_times_free(struct cpu_times *times) {
    memory_free(times->waited_before_ns);
}
