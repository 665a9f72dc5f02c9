#include "gc/measure/trends.h"

#include <string.h>

enum {
    QUARTERS = 4,
    LEAST_CYCLES_FOR_GROWTH = 2 * QUARTERS,
    LEAST_GROWTH_BYTES = 2 << 20, /* some logs round to a MiB */
    LEAST_BACK_TO_BACK = 3,
};

/* How much larger each quarter's least size must be than that of the quarter before. */
static const double least_rise = 1.03;

bool trends_is_minor_kind(const char *kind) {
    static const char *const words[] = {
        "young",  "minor",   "scavenge",  "nursery",      "eden",
        "sticky", "partial", "increment", "generation 0", "generation 1",
    };
    if (!kind) {
        return false;
    }
    /* G1's mixed collections take old regions too, and its marking frees none of them yet. */
    if (strstr(kind, "(Mixed)") || strstr(kind, "(mixed)")) {
        return false;
    }
    if (strstr(kind, "Concurrent") && strstr(kind, "Cycle")) {
        return true;
    }
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (strcasestr(kind, words[i])) {
            return true;
        }
    }
    return false;
}

struct heap_growth trends_find_heap_growth(const major_cycles *cycles) {
    const struct gc_cycle *least[QUARTERS] = {0};
    for (size_t i = 0; i < cycles->count; i++) {
        const struct gc_cycle *cycle = cycles->items[i];
        const struct gc_cycle **found = &least[i * QUARTERS / cycles->count];
        if (cycle->heap_after_bytes != UNKNOWN &&
            (!*found || cycle->heap_after_bytes < (*found)->heap_after_bytes)) {
            *found = cycle;
        }
    }
    for (size_t i = 1; i < QUARTERS; i++) {
        if (!least[i - 1] || !least[i] ||
            (double)least[i]->heap_after_bytes <=
                (double)least[i - 1]->heap_after_bytes * least_rise) {
            return (struct heap_growth){0};
        }
    }
    const struct gc_cycle *last = least[QUARTERS - 1];
    bool is_clear = cycles->count >= LEAST_CYCLES_FOR_GROWTH &&
                    last->heap_after_bytes - least[1]->heap_after_bytes >= LEAST_GROWTH_BYTES;
    return is_clear ? (struct heap_growth){least[0], last} : (struct heap_growth){0};
}

int64_t trends_paused_ns(const struct gc_model *model, const struct gc_cycle *cycle) {
    int64_t paused_ns = 0;
    for (size_t i = 0; i < cycle->pauses.count; i++) {
        paused_ns = add_saturating(paused_ns, gc_cycle_pause(model, cycle, i)->duration_ns);
    }
    return paused_ns;
}

struct back_to_back trends_find_back_to_back(const struct gc_model *model,
                                             const major_cycles *cycles) {
    struct back_to_back longest = {0};
    struct back_to_back series = {0};
    for (size_t i = 0; i < cycles->count; i++) {
        const struct gc_cycle *cycle = cycles->items[i];
        int64_t paused_ns = trends_paused_ns(model, cycle);
        bool is_full = cycle->start_ns != UNKNOWN && cycle->duration_ns != UNKNOWN &&
                       paused_ns > cycle->duration_ns / 2;
        if (!is_full || cycle->flags & GC_FORCED) {
            continue;
        }
        if (!series.first ||
            cycle->start_ns - series.first->start_ns - series.elapsed_ns >= paused_ns) {
            series = (struct back_to_back){.first = cycle};
        }
        series.count++;
        series.paused_ns = add_saturating(series.paused_ns, paused_ns);
        series.elapsed_ns = cycle->start_ns + cycle->duration_ns - series.first->start_ns;
        if (series.count >= LEAST_BACK_TO_BACK && series.count > longest.count) {
            longest = series;
        }
    }
    return longest;
}
