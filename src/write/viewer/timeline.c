#include "write/viewer/timeline.h"

#include "model/types/catalog_queries.h"

static enum scheduler_state scheduler_state_of(enum thread_activity activity) {
    switch (activity) {
    case THREAD_RUNNING:
        return SCHEDULER_RUNNING;
    case THREAD_CPU_WAIT:
        return SCHEDULER_RUNNABLE;
    case THREAD_IO:
        return SCHEDULER_UNINTERRUPTIBLE;
    default:
        return SCHEDULER_SLEEPING;
    }
}

static void visit_running(track_id thread, int64_t start_ns, int64_t end_ns,
                          timeline_visitor *visit, void *context) {
    if (start_ns < end_ns) {
        visit(context,
              &(struct timeline_interval){thread, SCHEDULER_RUNNING, start_ns, end_ns, NULL});
    }
}

/* States outside the selected window were not read, so the thread is not shown as running there. */
static struct extent known_life(const struct catalog *catalog, track_id thread) {
    return catalog_within_window(catalog, catalog_track(catalog, thread)->life);
}

static void visit_thread(const struct trace *trace, const struct thread_state *states, size_t count,
                         timeline_visitor *visit, void *context) {
    track_id thread = states[0].thread;
    struct extent extent = known_life(&trace->catalog, thread);
    extent_include(&extent, states[0].start_ns);
    int64_t reached_ns = extent.first_ns;
    for (const struct thread_state *state = states; state < states + count; state++) {
        visit_running(thread, reached_ns, state->start_ns, visit, context);
        /* Merged inputs may tell of one wait twice. */
        int64_t start_ns = state->start_ns > reached_ns ? state->start_ns : reached_ns;
        if (start_ns < state->end_ns || state->start_ns == state->end_ns) {
            reached_ns = state->end_ns > start_ns ? state->end_ns : start_ns;
            visit(context, &(struct timeline_interval){thread, scheduler_state_of(state->activity),
                                                       start_ns, reached_ns, state});
        }
    }
    if (!(states[count - 1].flags & STATE_ONGOING)) {
        visit_running(thread, reached_ns, extent.last_ns, visit, context);
    }
}

/* It has selected spans, and would have had states if it had waited. */
static bool never_waited(const struct trace *trace, track_id id) {
    const struct track *track = catalog_track(&trace->catalog, id);
    return track->kind == TRACK_THREAD && track->process != NONE &&
           trace->catalog.processes.items[track->process].context != CONTEXT_NONE &&
           trace_track_spans(trace, id).count > 0;
}

void timeline_visit(const struct trace *trace, timeline_visitor *visit, void *context) {
    const struct thread_state *states = trace->thread_states.items;
    size_t count = trace->thread_states.count;
    size_t end = 0;
    for (track_id thread = 0; count > 0 && thread < trace->catalog.tracks.count; thread++) {
        size_t first = end;
        while (end < count && states[end].thread == thread) {
            end++;
        }
        struct extent life = known_life(&trace->catalog, thread);
        if (end > first) {
            visit_thread(trace, states + first, end - first, visit, context);
        } else if (life.known && never_waited(trace, thread)) {
            visit_running(thread, life.first_ns, life.last_ns, visit, context);
        }
    }
}

int64_t timeline_start_ns(const struct trace *trace) {
    struct extent extent = trace->catalog.life;
    for (size_t i = 0; i < trace->thread_states.count; i++) {
        extent_include(&extent, trace->thread_states.items[i].start_ns);
    }
    for (size_t i = 0; i < trace->stack_samples.count; i++) {
        extent_include(&extent, trace->stack_samples.items[i].time_ns);
    }
    return extent.first_ns;
}
