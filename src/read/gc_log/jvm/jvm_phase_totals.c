#include "read/gc_log/jvm/jvm_phase_totals.h"

#include "read/gc_log/jvm/jvm_phases.h"

void jvm_phase_totals_add(struct jvm_phase_totals *totals, string_id label, enum gc_work work,
                          int64_t duration_ns) {
    VECTOR_PUSH(&totals->waiting, (struct jvm_phase_sum){label, 0, work, 1, duration_ns});
}

void jvm_phase_totals_settle(struct jvm_phase_totals *totals, string_id cause) {
    for (size_t i = 0; i < totals->waiting.count; i++) {
        const struct jvm_phase_sum *phase = &totals->waiting.items[i];
        uint32_t *index = map_place(&totals->index, map_pair(phase->label, cause), phase->work);
        if (*index == MAP_ABSENT) {
            *index = (uint32_t)totals->sums.count;
            VECTOR_PUSH(&totals->sums,
                        (struct jvm_phase_sum){phase->label, cause, phase->work, 0, 0});
        }
        struct jvm_phase_sum *sum = &totals->sums.items[*index];
        sum->count++;
        sum->duration_ns = add_saturating(sum->duration_ns, phase->duration_ns);
    }
    totals->waiting.count = 0;
}

void jvm_phase_totals_finish(struct jvm_phase_totals *totals, const struct log_collector *collector,
                             const struct catalog *catalog, track_id thread, int64_t time_ns) {
    for (size_t i = 0; i < totals->sums.count; i++) {
        const struct jvm_phase_sum *sum = &totals->sums.items[i];
        struct log_work work = {
            .work = sum->work,
            .flags = jvm_forced_cause_in(catalog_text(catalog, sum->cause)) ? GC_FORCED : 0,
            .label = sum->label,
            .time = {time_ns, UNKNOWN, sum->duration_ns},
            .count = (uint32_t)sum->count,
        };
        log_add_work(collector, thread, NULL, &work);
    }
    VECTOR_FREE(&totals->sums);
    VECTOR_FREE(&totals->waiting);
    map_free(&totals->index);
}
