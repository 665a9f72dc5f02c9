/* How much of its life a collector left to the mutators: the paused share, the cost and the MMU.
 *
 * Each thread loses what all lose, and its own pauses, stalls and incremental work besides. The
 * collector is given the worst thread's figures. A thread that has pauses of its own is measured
 * over its own life, and any other over the collector's. */
#include "base/sort.h"
#include "gc/measure/costs.h"
#include "gc/measure/mmu.h"
#include "gc/measure/steps.h"

#include <math.h>

enum {
    SHORTEST_DEFAULT_WINDOW_NS = 1000000
};

struct mutator {
    track_id thread;
    int64_t own_ns; /* no less than it lost beyond what every thread did */
};

/* The measuring of one collector. */
struct measuring {
    struct gc_draft *draft;
    const struct costs *costs;
    uint32_t index;
    struct gc_collector *collector;
    struct intervals taken;
    int64_t common_ns;         /* what every thread lost */
    VECTOR(double) common_mmu; /* and the curve of that */
    track_id worst_thread;
};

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
            if (i == 0 || !options->has_few_windows) {
                add_window(collector, decade_ns * steps[i]);
            }
            if (decade_ns * steps[i] >= life_ns) {
                return;
            }
        }
    }
}

static bool places_every_pause(const struct gc_model *model, const struct gc_collector *collector) {
    /* Those without a place are sorted first. */
    bool has_unplaced =
        collector->pauses.count && model->pauses.items[collector->pauses.first].start_ns == UNKNOWN;
    return !has_unplaced && !(collector->flags & (GC_SAMPLED | GC_UNTIMED | GC_NO_PAUSES));
}

static int64_t total_taken_ns(const struct intervals *taken) {
    int64_t total_ns = 0;
    for (size_t i = 0; i < taken->count; i++) {
        const struct interval *interval = &taken->items[i];
        total_ns += mmu_taken_ns(interval, interval->end_ns - interval->start_ns);
    }
    return total_ns;
}

/* Measures one thread, or with NONE what all have in common, and keeps whatever is the worst. */
static void measure(struct measuring *self, track_id thread, struct extent life) {
    struct gc_collector *collector = self->collector;
    if (!life.known) {
        return;
    }
    double life_ns = (double)(life.last_ns - life.first_ns);
    costs_list_pauses(self->costs, self->index, thread, life, &self->taken);
    collector->paused_share =
        fmax(collector->paused_share, (double)total_taken_ns(&self->taken) / life_ns);

    costs_list_all(self->costs, self->index, thread, life, &self->taken);
    int64_t cost_ns = total_taken_ns(&self->taken);
    if (isnan(collector->cost_share) || (double)cost_ns / life_ns > collector->cost_share) {
        collector->cost_share = (double)cost_ns / life_ns;
        collector->cost_ns = cost_ns;
        self->worst_thread = thread;
    }
    struct interval_slice taken = {self->taken.items, self->taken.count};
    for (size_t i = 0; i < collector->mmu.count; i++) {
        struct gc_utilisation *worst = &collector->mmu.items[i];
        struct gc_utilisation found = mmu_for_window(taken, life, worst->window_ns);
        if (isnan(worst->value) || found.value < worst->value) {
            *worst = found;
        }
    }
}

/* Saves measuring each of thousands of threads that did a little work against all the pauses. */
static bool may_be_worst(const struct measuring *self, struct mutator mutator) {
    const struct gc_collector *collector = self->collector;
    for (size_t i = 0; i < collector->mmu.count; i++) {
        const struct gc_utilisation *worst = &collector->mmu.items[i];
        double window_ns = (double)time_min(worst->window_ns, gc_collector_life_ns(collector));
        double least = self->common_mmu.items[i] - (double)mutator.own_ns / window_ns;
        if (worst->value > 0 && least < worst->value) {
            return true;
        }
    }
    return add_saturating(self->common_ns, mutator.own_ns) > collector->cost_ns;
}

static bool lost_more(const void *first, const void *second, const void *context) {
    (void)context;
    return ((const struct mutator *)first)->own_ns > ((const struct mutator *)second)->own_ns;
}

static void measure_threads(struct measuring *self) {
    const struct costs *costs = self->costs;
    const struct intervals *sets[] = {&costs->pauses, &costs->work, &costs->scattered};
    VECTOR(struct mutator) mutators = {0};
    uint64_t end_key = map_pair(self->index, NONE);
    for (uint64_t key = map_pair(self->index, 0); key < end_key; key++) {
        uint64_t next_key = end_key;
        for (size_t i = 0; i < COUNT_OF(sets); i++) {
            uint64_t found = intervals_first_key_from(sets[i], key);
            next_key = found < next_key ? found : next_key;
        }
        key = next_key;
        if (key == end_key) {
            break;
        }
        track_id thread = (track_id)key;
        VECTOR_PUSH(&mutators,
                    (struct mutator){thread, costs_own_total_ns(costs, self->index, thread)});
    }
    VECTOR_SORT(&mutators, lost_more, NULL);
    for (size_t i = 0; i < mutators.count; i++) {
        track_id thread = mutators.items[i].thread;
        uint64_t key = map_pair(self->index, thread);
        if (intervals_first_key_from(&costs->pauses, key) == key) {
            const struct track *track = catalog_track(&self->draft->trace->catalog, thread);
            measure(self, thread, selected_life(self->draft, track->life));
        } else if (self->collector->life.known && may_be_worst(self, mutators.items[i])) {
            measure(self, thread, self->collector->life);
        }
    }
    VECTOR_FREE(&mutators);
}

static void measure_collector(struct gc_draft *draft, const struct costs *costs, uint32_t index) {
    struct gc_collector *collector = &draft->model->collectors.items[index];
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
    if (!places_every_pause(draft->model, collector)) {
        return;
    }
    struct measuring self = {draft, costs, index, collector, .worst_thread = NONE};
    measure(&self, NONE, collector->life);
    self.common_ns = collector->cost_ns;
    for (size_t i = 0; i < collector->mmu.count; i++) {
        VECTOR_PUSH(&self.common_mmu, collector->mmu.items[i].value);
    }
    measure_threads(&self);
    collector->cost_thread_name = gc_draft_thread_name(draft, self.worst_thread);
    VECTOR_FREE(&self.taken);
    VECTOR_FREE(&self.common_mmu);
}

void gc_measure_utilisation(struct gc_draft *draft) {
    struct costs costs = costs_gather(draft);
    for (uint32_t i = 0; i < draft->model->collectors.count; i++) {
        measure_collector(draft, &costs, i);
    }
    costs_free(&costs);
}
