/* Collectors as Prometheus metrics. */
#include "cli/gc/print.h"
#include "cli/prometheus/exposition.h"
#include "cli/prometheus/metrics.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    WINDOW,
    COST,
    PAUSED,
    CYCLES,
    FORCED_CYCLES,
    PAUSES,
    PAUSE_DURATION,
    TIME,
    FREED,
    ALLOCATION_RATE,
    HEAP_AFTER,
    MMU,
    FAMILY_COUNT,
};

static const struct family families[FAMILY_COUNT] = {
    [WINDOW] = {"etch_gc_window_seconds", "The time that the collector's other metrics cover.",
                false},
    [COST] = {"etch_gc_cost_ratio", "The share of the worst thread's time that the collector took.",
              false},
    [PAUSED] = {"etch_gc_paused_ratio", "The share of the window that was spent in pauses.", false},
    [CYCLES] = {"etch_gc_cycles", "Collections in the window.", false},
    [FORCED_CYCLES] = {"etch_gc_forced_cycles", "Those that the program asked for.", false},
    [PAUSES] = {"etch_gc_pauses", "Pauses in the window.", false},
    [PAUSE_DURATION] = {"etch_gc_pause_duration_seconds", "Percentiles of the pauses' durations.",
                        false},
    [TIME] = {"etch_gc_time_seconds", "The collector's wall time in the window, by kind.", false},
    [FREED] = {"etch_gc_freed_bytes", "Memory freed in the window.", false},
    [ALLOCATION_RATE] = {"etch_gc_allocation_bytes_per_second", "How fast the heap was filled.",
                         false},
    [HEAP_AFTER] = {"etch_gc_heap_after_bytes", "The heap's size after the latest collection.",
                    false},
    [MMU] = {"etch_gc_mmu_ratio",
             "The least share of any stretch of this length left to a mutator.", false},
};

static void label_collector(struct exposition *exposition, const struct gc_collector *collector,
                            const char *file) {
    char pid[24];
    snprintf(pid, sizeof pid, "%" PRId64, collector->pid);
    exposition_begin_subject(exposition);
    exposition_label(exposition, "collector", collector->name);
    exposition_label(exposition, "pid", collector->pid == UNKNOWN ? collector->pid_text : pid);
    exposition_label(exposition, "thread", collector->thread_name);
    exposition_label(exposition, "file", file);
    exposition_end_labels(exposition);
}

/* A window that was asked for twice is one series. */
static bool is_repeated_window(const struct gc_collector *collector, size_t index) {
    for (size_t i = 0; i < index; i++) {
        if (collector->mmu.items[i].window_ns == collector->mmu.items[index].window_ns) {
            return true;
        }
    }
    return false;
}

static void add_collector(struct exposition *exposition, const struct gc_collector *collector) {
    exposition_add_time(exposition, WINDOW, NULL, gc_collector_life_ns(collector));
    exposition_add(exposition, COST, NULL, collector->cost_share);
    exposition_add(exposition, PAUSED, NULL, collector->paused_share);
    exposition_add_count(exposition, CYCLES, collector->cycle_count);
    exposition_add_count(exposition, FORCED_CYCLES, collector->forced_cycle_count);
    exposition_add_count(exposition, PAUSES, collector->pause_count);
    exposition_add_percentiles(exposition, PAUSE_DURATION, &collector->pause_distribution);
    exposition_add_count(exposition, FREED, collector->freed_bytes);
    exposition_add_count(exposition, ALLOCATION_RATE, collector->allocation_bytes_per_s);
    exposition_add_count(exposition, HEAP_AFTER, collector->heap_after.last_bytes);
    char label[80];
    for (enum gc_time time = 0; time < GC_TIME_COUNT; time++) {
        snprintf(label, sizeof label, "kind=\"%s\"", gc_time_name(time));
        exposition_add_time(exposition, TIME, label, collector->time_ns[time]);
    }
    for (size_t i = 0; i < collector->mmu.count; i++) {
        const struct gc_utilisation *mmu = &collector->mmu.items[i];
        if (!is_repeated_window(collector, i)) {
            snprintf(label, sizeof label, "seconds=\"%s\"",
                     format_double((double)mmu->window_ns / 1e9).text);
            exposition_add(exposition, MMU, label, mmu->value);
        }
    }
}

void prometheus_print_gc(const struct gc_run *runs, size_t count) {
    struct exposition exposition = exposition_create(families, FAMILY_COUNT);
    for (const struct gc_run *run = runs; run < runs + count; run++) {
        for (size_t i = 0; i < run->model->collectors.count; i++) {
            label_collector(&exposition, &run->model->collectors.items[i], run->file);
            add_collector(&exposition, &run->model->collectors.items[i]);
        }
    }
    exposition_print(&exposition);
}
