/* Work on a fiber is charged to the thread that ran the fiber. Work whose places are not known is
 * spread evenly over the time in its window that nothing else took. */
#include "gc/measure/costs.h"

#include "base/bisect.h"
#include "gc/measure/mmu.h"

/* The thread that ran a fiber at some time; for any other track, the track. */
static track_id running_thread(const struct trace *trace, track_id track, int64_t time_ns) {
    const struct fiber_run *runs = trace->fiber_runs.items;
    size_t later = PARTITION_POINT(i, 0, trace->fiber_runs.count,
                                   runs[i].fiber != track ? runs[i].fiber < track
                                                          : runs[i].start_ns <= time_ns);
    return later > 0 && runs[later - 1].fiber == track ? runs[later - 1].thread : track;
}

struct costs costs_gather(const struct gc_draft *draft) {
    const struct gc_model *model = draft->model;
    struct costs costs = {.draft = draft};
    for (size_t i = 0; i < model->pauses.count; i++) {
        const struct gc_pause *pause = &model->pauses.items[i];
        track_id thread = pause->flags & GC_THREAD_LOCAL ? pause->track : NONE;
        if (pause->start_ns != UNKNOWN) {
            uint64_t key = map_pair(pause->collector, thread);
            int64_t end_ns = pause->start_ns + pause->duration_ns;
            intervals_add(&costs.pauses, (struct interval){key, pause->start_ns, end_ns, 0});
        }
    }
    for (size_t i = 0; i < draft->mutator_work.count; i++) {
        struct gc_delay delay = draft->mutator_work.items[i].delay;
        track_id thread = draft->mutator_work.items[i].track;
        if (thread != model->collectors.items[delay.collector].thread) {
            thread = running_thread(draft->trace, thread, delay.start_ns);
        }
        uint64_t key = map_pair(delay.collector, thread);
        intervals_add(&costs.work, (struct interval){key, delay.start_ns, delay.end_ns, 0});
    }
    for (uint32_t i = 0; i < draft->scattered_work.count; i++) {
        const struct gc_scattered_work *work = &draft->scattered_work.items[i];
        uint64_t key = map_pair(work->collector, work->track);
        intervals_add(&costs.scattered, (struct interval){key, work->from_ns, work->to_ns, i});
    }
    intervals_finish(&costs.pauses);
    intervals_finish(&costs.work);
    intervals_finish(&costs.scattered);
    return costs;
}

void costs_free(struct costs *costs) {
    VECTOR_FREE(&costs->pauses);
    VECTOR_FREE(&costs->work);
    VECTOR_FREE(&costs->scattered);
}

static void add_set(struct intervals *taken, const struct intervals *from, uint64_t key,
                    struct extent life) {
    struct interval_slice found = intervals_within(from, key, life.first_ns, life.last_ns);
    for (size_t i = 0; i < found.count; i++) {
        struct interval interval = interval_cut(found.items[i], life.first_ns, life.last_ns);
        interval.key = 0;
        intervals_add(taken, interval);
    }
}

static void add_for_thread(struct intervals *taken, const struct intervals *from,
                           uint32_t collector, track_id thread, struct extent life) {
    add_set(taken, from, map_pair(collector, NONE), life);
    if (thread != NONE) {
        add_set(taken, from, map_pair(collector, thread), life);
    }
}

void costs_list_pauses(const struct costs *costs, uint32_t collector, track_id thread,
                       struct extent life, struct intervals *taken) {
    taken->count = 0;
    add_for_thread(taken, &costs->pauses, collector, thread, life);
    intervals_finish(taken);
}

/* Adds to `spread` the parts of a window that the others leave free, tagged to hold `busy_ns`. */
static void spread_over_gaps(struct interval window, int64_t busy_ns, struct interval_slice others,
                             struct extent life, struct intervals *spread) {
    int64_t free_ns = window.end_ns - window.start_ns;
    for (size_t i = 0; i < others.count; i++) {
        struct interval other = interval_cut(others.items[i], window.start_ns, window.end_ns);
        free_ns -= other.end_ns - other.start_ns;
    }
    double kept_share = busy_ns < free_ns ? 1 - (double)busy_ns / (double)free_ns : 0;
    struct interval rest = interval_cut(window, life.first_ns, life.last_ns);
    rest.key = 0;
    rest.tag = (uint32_t)(kept_share * MMU_WHOLE_SHARE);
    for (size_t i = 0; i < others.count; i++) {
        intervals_add(spread, interval_cut(rest, rest.start_ns, others.items[i].start_ns));
        rest.start_ns = others.items[i].end_ns;
    }
    intervals_add(spread, rest);
}

void costs_list_all(const struct costs *costs, uint32_t collector, track_id thread,
                    struct extent life, struct intervals *taken) {
    taken->count = 0;
    add_for_thread(taken, &costs->pauses, collector, thread, life);
    add_for_thread(taken, &costs->work, collector, thread, life);
    intervals_finish(taken);

    struct intervals spread = {0};
    struct interval_slice windows = intervals_within(&costs->scattered, map_pair(collector, thread),
                                                     life.first_ns, life.last_ns);
    size_t cursor = 0;
    for (size_t i = 0; i < windows.count; i++) {
        struct interval window = windows.items[i];
        spread_over_gaps(window, costs->draft->scattered_work.items[window.tag].busy_ns,
                         intervals_within_next(taken, &cursor, 0, window.start_ns, window.end_ns),
                         life, &spread);
    }
    if (spread.count) {
        VECTOR_APPEND(taken, spread.items, spread.count);
        intervals_finish(taken);
    }
    VECTOR_FREE(&spread);
}

int64_t costs_own_total_ns(const struct costs *costs, uint32_t collector, track_id thread) {
    const struct intervals *sets[] = {&costs->pauses, &costs->work, &costs->scattered};
    int64_t total_ns = 0;
    for (size_t i = 0; i < COUNT_OF(sets); i++) {
        struct interval_slice own =
            intervals_within(sets[i], map_pair(collector, thread), INT64_MIN, INT64_MAX);
        for (size_t j = 0; j < own.count; j++) {
            total_ns = add_saturating(total_ns, own.items[j].end_ns - own.items[j].start_ns);
        }
    }
    return total_ns;
}
