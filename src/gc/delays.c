/* Lists what the collectors did to each process and thread.
 *
 * A pause of the whole process is kept once, not once a thread. On a thread, a pause hides any
 * other collector's work that it overlaps. */
#include "gc/draft.h"

static struct interval interval_of(uint64_t key, struct gc_delay delay) {
    uint32_t tag = delay.collector * GC_TIME_COUNT + delay.time;
    return (struct interval){key, delay.start_ns, delay.end_ns, tag};
}

void gc_note_delay(struct gc_draft *draft, track_id track, struct gc_delay delay) {
    intervals_add(&draft->mutator_work, interval_of(track, delay));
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

static void add_work_between_pauses(struct intervals *of_tracks, const struct intervals *work) {
    struct intervals visible = {0};
    for (size_t i = 0; i < work->count; i++) {
        struct interval rest = work->items[i];
        struct interval_slice pauses =
            intervals_within(of_tracks, rest.key, rest.start_ns, rest.end_ns);
        for (size_t j = 0; j < pauses.count; j++) {
            intervals_add(&visible, interval_cut(rest, rest.start_ns, pauses.items[j].start_ns));
            rest.start_ns = pauses.items[j].end_ns;
        }
        intervals_add(&visible, rest);
    }
    VECTOR_APPEND(of_tracks, visible.items, visible.count);
    intervals_finish(of_tracks);
    VECTOR_FREE(&visible);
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
    add_work_between_pauses(&of_tracks, &draft->mutator_work);
    VECTOR_EXTEND(&model->process_delays, draft->trace->catalog.processes.count);
    VECTOR_EXTEND(&model->track_delays, draft->trace->catalog.tracks.count);
    store(model, &of_processes, model->process_delays.items);
    store(model, &of_tracks, model->track_delays.items);
}

static struct gc_delay_list list_of(const struct gc_model *model, const struct gc_range *ranges,
                                    size_t count, uint32_t owner) {
    if (owner >= count || ranges[owner].count == 0) {
        return (struct gc_delay_list){0};
    }
    return (struct gc_delay_list){model->delays.items + ranges[owner].first, ranges[owner].count};
}

struct gc_delay_list gc_model_process_delays(const struct gc_model *model, process_id process) {
    return list_of(model, model->process_delays.items, model->process_delays.count, process);
}

struct gc_delay_list gc_model_track_delays(const struct gc_model *model, track_id track) {
    return list_of(model, model->track_delays.items, model->track_delays.count, track);
}
