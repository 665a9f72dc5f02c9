/* Sums a collector's cycles, pauses and phases into its figures. */
#include "base/sort.h"
#include "gc/measure/steps.h"

#include <string.h>

static void sum_pauses(const struct gc_model *model, struct gc_collector *collector) {
    struct durations durations = {0};
    int64_t total_ns = 0;
    for (size_t i = 0; i < collector->pauses.count; i++) {
        const struct gc_pause *pause = &model->pauses.items[collector->pauses.first + i];
        durations_add(&durations, pause->duration_ns);
        gc_add_known(&total_ns, pause->duration_ns);
        gc_add_known(&collector->cpu_ns, pause->cpu_ns);
    }
    bool is_told = !(collector->flags & GC_NO_PAUSES);
    collector->pause_count = is_told ? (int64_t)collector->pauses.count : UNKNOWN;
    collector->time_ns[GC_TIME_PAUSE] = is_told ? total_ns : UNKNOWN;
    collector->pause_distribution = durations_distribution(&durations);
    durations_free(&durations);
}

/* The accounting has taken from unphased_ns the pause time that phases cover. */
static void sum_unphased_time(struct gc_collector *collector) {
    int64_t paused_ns = collector->time_ns[GC_TIME_PAUSE];
    if (!gc_collector_has_work(collector) || paused_ns == UNKNOWN) {
        collector->unphased_ns = UNKNOWN;
        return;
    }
    collector->unphased_ns = time_max(0, add_saturating(collector->unphased_ns, paused_ns));
    gc_add_known(&collector->work_ns[GC_WORK_OTHER], collector->unphased_ns);
}

/* A small number for a text, by its address: the dialects give equal texts one address. */
static uint32_t text_number(struct map *numbers, const char *text) {
    uint32_t next = (uint32_t)numbers->count;
    uint32_t *number = map_place(numbers, (uintptr_t)text, 0);
    if (*number == MAP_ABSENT) {
        *number = next;
    }
    return *number;
}

static void add_to_group(const struct gc_model *model, const struct gc_cycle *cycle,
                         struct gc_cycle_group *group) {
    group->count++;
    gc_add_known(&group->freed_bytes, cycle->amounts[GC_FREED_BYTES]);
    for (size_t i = 0; i < cycle->pauses.count; i++) {
        int64_t duration_ns = gc_cycle_pause(model, cycle, i)->duration_ns;
        gc_add_known(&group->pause_total_ns, duration_ns);
        group->pause_max_ns = time_max(group->pause_max_ns, duration_ns);
    }
}

static void heap_sizes_add(struct gc_heap_sizes *sizes, int64_t bytes) {
    if (bytes == UNKNOWN) {
        return;
    }
    if (sizes->first_bytes == UNKNOWN) {
        *sizes = (struct gc_heap_sizes){bytes, bytes, bytes, bytes};
    }
    sizes->last_bytes = bytes;
    sizes->min_bytes = bytes < sizes->min_bytes ? bytes : sizes->min_bytes;
    sizes->max_bytes = bytes > sizes->max_bytes ? bytes : sizes->max_bytes;
}

static void sum_cycles(struct gc_model *model) {
    struct map groups = {0};
    struct map numbers = {0};
    for (size_t i = 0; i < model->cycles.count; i++) {
        struct gc_cycle *cycle = &model->cycles.items[i];
        struct gc_collector *collector = &model->collectors.items[cycle->collector];
        bool is_forced = cycle->flags & GC_FORCED;
        int64_t freed_bytes = cycle->amounts[GC_FREED_BYTES];
        collector->cycle_count++;
        collector->forced_cycle_count += is_forced;
        gc_add_known(&collector->freed_bytes, freed_bytes);
        heap_sizes_add(&collector->heap_before, cycle->heap_before_bytes);
        heap_sizes_add(&collector->heap_after, cycle->heap_after_bytes);
        if (freed_bytes != UNKNOWN && cycle->duration_ns != UNKNOWN) {
            cycle->throughput_bytes_per_s =
                gc_throughput_bytes_per_s(freed_bytes, cycle->duration_ns);
        }

        uint32_t kind = text_number(&numbers, cycle->kind);
        uint32_t cause = text_number(&numbers, cycle->cause);
        uint32_t *index =
            map_place(&groups, map_pair(cycle->collector, is_forced), map_pair(kind, cause));
        if (*index == MAP_ABSENT) {
            *index = (uint32_t)collector->cycle_groups.count;
            struct gc_cycle_group group = {cycle->kind, cycle->cause, is_forced, 0,
                                           UNKNOWN,     UNKNOWN,      UNKNOWN};
            VECTOR_PUSH(&collector->cycle_groups, group);
        }
        add_to_group(model, cycle, &collector->cycle_groups.items[*index]);
    }
    map_free(&groups);
    map_free(&numbers);
}

static void sum_phases(struct gc_model *model) {
    struct map totals = {0};
    for (size_t i = 0; i < model->phases.count; i++) {
        const struct gc_phase *phase = &model->phases.items[i];
        if (phase->collector == NONE) {
            continue;
        }
        struct gc_collector *collector = &model->collectors.items[phase->collector];
        uint32_t *index =
            map_place(&totals, map_pair(phase->collector, phase->work), (uintptr_t)phase->name);
        if (*index == MAP_ABSENT) {
            *index = (uint32_t)collector->phase_totals.count;
            struct gc_phase_total total = {.name = phase->name, .work = phase->work};
            VECTOR_PUSH(&collector->phase_totals, total);
        }
        struct gc_phase_total *total = &collector->phase_totals.items[*index];
        total->count += 1 + (int64_t)phase->repeat_count;
        gc_add_known(&total->total_ns, phase->duration_ns);
        gc_add_known(&total->self_ns, phase->self_ns);
    }
    map_free(&totals);
}

static bool group_before(const void *first, const void *second, const void *context) {
    (void)context;
    const struct gc_cycle_group *a = first;
    const struct gc_cycle_group *b = second;
    return a->pause_total_ns != b->pause_total_ns ? a->pause_total_ns > b->pause_total_ns
                                                  : a->count > b->count;
}

static bool total_before(const void *first, const void *second, const void *context) {
    (void)context;
    const struct gc_phase_total *a = first;
    const struct gc_phase_total *b = second;
    return a->self_ns != b->self_ns ? a->self_ns > b->self_ns : strcmp(a->name, b->name) < 0;
}

void gc_sum_figures(struct gc_model *model) {
    sum_cycles(model);
    sum_phases(model);
    for (size_t i = 0; i < model->collectors.count; i++) {
        struct gc_collector *collector = &model->collectors.items[i];
        sum_pauses(model, collector);
        sum_unphased_time(collector);
        VECTOR_SORT(&collector->cycle_groups, group_before, NULL);
        VECTOR_SORT(&collector->phase_totals, total_before, NULL);
    }
}
