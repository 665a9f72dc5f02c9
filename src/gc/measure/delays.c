/* Lists what the collectors did to each process and thread.
 *
 * A pause of the whole process is kept once, not once a thread. On a thread, a pause hides any
 * other collector's work that it overlaps. */
#include "gc/measure/steps.h"

static struct interval interval_of(uint64_t key, struct gc_delay delay) {
    uint32_t tag = delay.collector * GC_TIME_COUNT + delay.time;
    return (struct interval){key, delay.start_ns, delay.end_ns, tag};
}

static void gather_pauses(const struct gc_model *model, struct intervals *of_processes,
                          struct intervals *of_tracks) {
    for (size_t i = 0; i < model->pauses.count; i++) {
        const struct gc_pause *pause = &model->pauses.items[i];
        if (pause->start_ns == UNKNOWN) {
            continue;
        }
        struct gc_delay delay = {pause->start_ns, pause->start_ns + pause->duration_ns,
                                 pause->collector, GC_TIME_PAUSE};
        process_id process = model->collectors.items[pause->collector].process;
        if (pause->flags & GC_THREAD_LOCAL) {
            intervals_add(of_tracks, interval_of(pause->track, delay));
        } else if (process != NONE) {
            intervals_add(of_processes, interval_of(process, delay));
        }
    }
    intervals_finish(of_processes);
    intervals_finish(of_tracks);
}

static void gather_work(const struct gc_draft *draft, struct intervals *of_processes,
                        struct intervals *of_tracks) {
    for (size_t i = 0; i < draft->mutator_work.count; i++) {
        const struct gc_mutator_work *work = &draft->mutator_work.items[i];
        process_id process = draft->model->collectors.items[work->delay.collector].process;
        if (work->track != NONE) {
            intervals_add(of_tracks, interval_of(work->track, work->delay));
        } else if (process != NONE) {
            intervals_add(of_processes, interval_of(process, work->delay));
        }
    }
}

/* Frees `work`. */
static void add_work_between_pauses(struct intervals *delays, struct intervals *work) {
    struct intervals visible = {0};
    for (size_t i = 0; i < work->count; i++) {
        struct interval rest = work->items[i];
        struct interval_slice pauses =
            intervals_within(delays, rest.key, rest.start_ns, rest.end_ns);
        for (size_t j = 0; j < pauses.count; j++) {
            intervals_add(&visible, interval_cut(rest, rest.start_ns, pauses.items[j].start_ns));
            rest.start_ns = pauses.items[j].end_ns;
        }
        intervals_add(&visible, rest);
    }
    VECTOR_APPEND(delays, visible.items, visible.count);
    intervals_finish(delays);
    VECTOR_FREE(&visible);
    VECTOR_FREE(work);
}

/* Moves the intervals into the model, and gives the owner of each key its range of them. */
static void store(struct gc_model *model, struct intervals *intervals, struct gc_range *ranges) {
    for (size_t i = 0; i < intervals->count; i++) {
        struct interval interval = intervals->items[i];
        struct gc_range *range = &ranges[interval.key];
        range->first = range->count ? range->first : (uint32_t)model->delays.count;
        range->count++;
        struct gc_delay delay = {interval.start_ns, interval.end_ns, interval.tag / GC_TIME_COUNT,
                                 interval.tag % GC_TIME_COUNT};
        VECTOR_PUSH(&model->delays, delay);
    }
    VECTOR_FREE(intervals);
}

void gc_index_delays(struct gc_draft *draft) {
    struct gc_model *model = draft->model;
    struct intervals of_processes = {0};
    struct intervals of_tracks = {0};
    gather_pauses(model, &of_processes, &of_tracks);
    struct intervals process_work = {0};
    struct intervals track_work = {0};
    gather_work(draft, &process_work, &track_work);
    add_work_between_pauses(&of_processes, &process_work);
    add_work_between_pauses(&of_tracks, &track_work);
    VECTOR_EXTEND(&model->process_delays, draft->trace->catalog.processes.count);
    VECTOR_EXTEND(&model->track_delays, draft->trace->catalog.tracks.count);
    store(model, &of_processes, model->process_delays.items);
    store(model, &of_tracks, model->track_delays.items);
}
