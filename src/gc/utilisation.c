/* How much of its life a collector left to the mutators: the paused share and the MMU curve.
 *
 * Where pauses stop single threads, each thread has a life and a curve of its own, and the
 * collector is given the worst of them. */
#include "gc/draft.h"
#include "gc/mmu.h"

#include <math.h>

enum {
    SHORTEST_DEFAULT_WINDOW_NS = 1000000
};

/* The pauses of the process are kept under this key, and the others under their track. */
#define WHOLE_PROCESS ((uint64_t)NONE)

/* A life as far as it was selected. Selection is by start time, so a pause may run on past it. */
static struct extent selected_life(const struct gc_draft *draft, struct extent life) {
    const struct selection *selection = draft->options->selection;
    int64_t start_ns = draft->model->start_ns;
    if (selection && selection->has_from) {
        life.first_ns = time_max(life.first_ns, add_saturating(start_ns, selection->from_ns));
    }
    if (selection && selection->has_to) {
        life.last_ns = time_min(life.last_ns, add_saturating(start_ns, selection->to_ns));
    }
    life.known = life.known && life.first_ns < life.last_ns;
    return life;
}

static void add_window(struct gc_collector *collector, int64_t window_ns) {
    VECTOR_PUSH(&collector->mmu, (struct gc_utilisation){window_ns, NAN, UNKNOWN, UNKNOWN});
}

static void choose_windows(const struct gc_options *options, struct gc_collector *collector) {
    for (size_t i = 0; i < options->window_count; i++) {
        add_window(collector, options->windows_ns[i]);
    }
    if (options->window_count || !collector->life.known) {
        return;
    }
    static const int64_t steps[] = {1, 2, 5};
    int64_t life_ns = time_min(collector->life.last_ns - collector->life.first_ns, INT64_MAX / 10);
    for (int64_t decade_ns = SHORTEST_DEFAULT_WINDOW_NS;; decade_ns *= 10) {
        for (size_t i = 0; i < COUNT_OF(steps); i++) {
            add_window(collector, decade_ns * steps[i]);
            if (decade_ns * steps[i] >= life_ns) {
                return;
            }
        }
    }
}

/* Returns false if the source does not place every pause. */
static bool gather_pauses(const struct gc_model *model, const struct gc_collector *collector,
                          struct intervals *pauses) {
    for (size_t i = 0; i < collector->pauses.count; i++) {
        const struct gc_pause *pause = &model->pauses.items[collector->pauses.first + i];
        if (pause->start_ns == UNKNOWN) {
            return false;
        }
        uint64_t key = pause->flags & GC_THREAD_LOCAL ? pause->track : WHOLE_PROCESS;
        int64_t end_ns = pause->start_ns + pause->duration_ns;
        intervals_add(pauses, (struct interval){key, pause->start_ns, end_ns, 0});
    }
    intervals_finish(pauses);
    return !(collector->flags & (GC_SAMPLED | GC_UNTIMED | GC_NO_PAUSES));
}

static void add_within(struct intervals *to, const struct intervals *from, uint64_t key,
                       struct extent life) {
    struct interval_slice found = intervals_within(from, key, life.first_ns, life.last_ns);
    for (size_t i = 0; i < found.count; i++) {
        struct interval interval = interval_cut(found.items[i], life.first_ns, life.last_ns);
        interval.key = 0;
        intervals_add(to, interval);
    }
}

/* Measures one thread, or the process, and keeps whatever is worse than the collector has. */
static void measure(struct gc_collector *collector, const struct intervals *all, uint64_t key,
                    struct extent life) {
    if (!life.known) {
        return;
    }
    struct intervals stops = {0};
    add_within(&stops, all, WHOLE_PROCESS, life);
    if (key != WHOLE_PROCESS) {
        add_within(&stops, all, key, life);
    }
    intervals_finish(&stops);

    int64_t paused_ns = 0;
    for (size_t i = 0; i < stops.count; i++) {
        paused_ns += stops.items[i].end_ns - stops.items[i].start_ns;
    }
    double share = (double)paused_ns / (double)(life.last_ns - life.first_ns);
    collector->paused_share = fmax(collector->paused_share, share);
    for (size_t i = 0; i < collector->mmu.count; i++) {
        struct gc_utilisation *worst = &collector->mmu.items[i];
        struct interval_slice slice = {stops.items, stops.count};
        struct gc_utilisation found = mmu_for_window(slice, life, worst->window_ns);
        if (isnan(worst->value) || found.value < worst->value) {
            *worst = found;
        }
    }
    VECTOR_FREE(&stops);
}

void gc_measure_utilisation(const struct gc_draft *draft, struct gc_collector *collector) {
    const struct catalog *catalog = &draft->trace->catalog;
    struct extent life = catalog->life;
    if (collector->thread != NONE) {
        life = catalog_track(catalog, collector->thread)->life;
    } else if (collector->process != NONE) {
        life = catalog->processes.items[collector->process].life;
    }
    collector->life = selected_life(draft, life);
    collector->life.known = collector->life.known && !(collector->flags & GC_UNTIMED);
    choose_windows(draft->options, collector);

    struct intervals pauses = {0};
    if (gather_pauses(draft->model, collector, &pauses)) {
        if (pauses.count == 0) {
            measure(collector, &pauses, WHOLE_PROCESS, collector->life);
        }
        for (size_t i = 0; i < pauses.count; i++) {
            uint64_t key = pauses.items[i].key;
            if (i && key == pauses.items[i - 1].key) {
                continue;
            }
            measure(collector, &pauses, key,
                    key == WHOLE_PROCESS
                        ? collector->life
                        : selected_life(draft, catalog_track(catalog, (track_id)key)->life));
        }
    }
    VECTOR_FREE(&pauses);
}
