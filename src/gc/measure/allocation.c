/* Works out how fast the mutators allocate, from the heap's size at each cycle.
 *
 * Between two cycles they allocated what the heap grew by. During a cycle they allocated what was
 * freed and yet is not missing from the heap; where that is not told, the time in which they may
 * have done so is left out too. A cycle with others inside it says nothing of either. */
#include "gc/measure/steps.h"

struct allocation {
    const struct gc_cycle *next; /* the cycles are taken last first */
    double bytes;
    double ns;
};

static bool is_measurable(const struct gc_cycle *cycle) {
    return cycle->start_ns != UNKNOWN && cycle->duration_ns != UNKNOWN &&
           cycle->heap_before_bytes != UNKNOWN && cycle->heap_after_bytes != UNKNOWN;
}

static double positive(double value) {
    return value > 0 ? value : 0;
}

static void add_until_next(struct allocation *allocation, const struct gc_cycle *cycle,
                           int64_t paused_ns) {
    const struct gc_cycle *next = allocation->next;
    allocation->bytes += positive((double)(next->heap_before_bytes - cycle->heap_after_bytes));
    allocation->ns += (double)(next->start_ns - cycle->start_ns);

    int64_t freed_bytes = cycle->amounts[GC_FREED_BYTES];
    if (freed_bytes == UNKNOWN) {
        allocation->ns -= positive((double)(cycle->duration_ns - paused_ns));
        return;
    }
    gc_add_known(&freed_bytes, cycle->amounts[GC_FREED_LARGE_BYTES]);
    int64_t shrink_bytes = cycle->heap_before_bytes - cycle->heap_after_bytes;
    allocation->bytes += positive((double)freed_bytes - (double)shrink_bytes);
}

static void allocation_add(struct allocation *allocation, const struct gc_cycle *cycle,
                           int64_t paused_ns) {
    const struct gc_cycle *next = allocation->next;
    if (next && is_measurable(cycle)) {
        if (cycle->start_ns + cycle->duration_ns > next->seen_ns) {
            return;
        }
        if (is_measurable(next)) {
            add_until_next(allocation, cycle, paused_ns);
        }
    }
    allocation->next = cycle;
}

void gc_measure_allocation(struct gc_model *model) {
    int64_t *paused_ns = memory_allocate(model->cycles.count, sizeof *paused_ns);
    for (size_t i = 0; i < model->pauses.count; i++) {
        const struct gc_pause *pause = &model->pauses.items[i];
        if (pause->cycle != NONE) {
            gc_add_known(&paused_ns[pause->cycle], pause->duration_ns);
        }
    }
    struct allocation *allocations = memory_allocate(model->collectors.count, sizeof *allocations);
    for (size_t i = model->cycles.count; i-- > 0;) {
        const struct gc_cycle *cycle = &model->cycles.items[i];
        allocation_add(&allocations[cycle->collector], cycle, paused_ns[i]);
    }
    for (size_t i = 0; i < model->collectors.count; i++) {
        struct gc_collector *collector = &model->collectors.items[i];
        if (allocations[i].ns > 0 && !(collector->flags & (GC_SAMPLED | GC_UNTIMED))) {
            double rate = allocations[i].bytes / allocations[i].ns * 1e9;
            collector->allocation_bytes_per_s = rate < 0x1p63 ? (int64_t)rate : INT64_MAX;
        }
    }
    memory_free(allocations);
    memory_free(paused_ns);
}
