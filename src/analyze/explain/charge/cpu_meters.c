#include "analyze/explain/charge/cpu_meters.h"

#include <math.h>

void cpu_meters_add_part(struct cpu_meters *meters, struct metered_part part) {
    uint32_t *index = map_place(&meters->part_index, part.off_cpu, part.cause);
    if (*index == MAP_ABSENT) {
        *index = (uint32_t)meters->parts.count;
        VECTOR_PUSH(&meters->parts, part);
        VECTOR_EXTEND(&meters->off_cpu_ns, (size_t)part.off_cpu + 1);
    } else {
        meters->parts.items[*index].extra_ns += part.extra_ns;
    }
}

void cpu_meters_add_off_cpu(struct cpu_meters *meters, uint32_t off_cpu, double extra_ns) {
    VECTOR_EXTEND(&meters->off_cpu_ns, (size_t)off_cpu + 1);
    meters->off_cpu_ns.items[off_cpu] += extra_ns;
}

/* How much of a meter's extra time off the CPU a part should give up, against the other parts.
 * It is never 0, so that some part does. */
static double part_weight(const struct cpu_meters *meters, const struct metered_part *part) {
    double sign = meters->off_cpu_ns.items[part->off_cpu] < 0 ? -1 : 1;
    return fmax(sign * part->extra_ns, 1e-9);
}

void cpu_meters_finish(struct cpu_meters *meters, struct causes *causes) {
    double *totals = memory_allocate(meters->off_cpu_ns.count, sizeof *totals);
    for (size_t i = 0; i < meters->parts.count; i++) {
        totals[meters->parts.items[i].off_cpu] += part_weight(meters, &meters->parts.items[i]);
    }
    for (size_t i = 0; i < meters->parts.count; i++) {
        const struct metered_part *part = &meters->parts.items[i];
        double moved_ns = meters->off_cpu_ns.items[part->off_cpu] * part_weight(meters, part) /
                          totals[part->off_cpu];
        causes->items[part->cause].extra_ns -= moved_ns;
        causes->items[part->off_cpu].extra_ns += moved_ns;
    }
    memory_free(totals);
    VECTOR_FREE(&meters->parts);
    VECTOR_FREE(&meters->off_cpu_ns);
    map_free(&meters->part_index);
}
