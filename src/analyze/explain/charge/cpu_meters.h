/* Time off the CPU that only a span's CPU time tells of: how long it was, but not when.
 *
 * A meter is a span whose CPU time is known. Its time off the CPU is charged as a cause of its own,
 * and then taken back from the spans in it that grew, which were charged for that time as well. */
#ifndef ETCH_ANALYZE_EXPLAIN_CHARGE_CPU_METERS_H
#define ETCH_ANALYZE_EXPLAIN_CHARGE_CPU_METERS_H

#include "analyze/explain/result/cause.h"

/* The part of a cause's extra time that lies under meters of one name. */
struct metered_part {
    uint32_t off_cpu; /* the meters' cause */
    uint32_t cause;
    double extra_ns;
};

/* A zeroed one is empty. */
struct cpu_meters {
    VECTOR(struct metered_part) parts;
    struct map part_index;
    VECTOR(double) off_cpu_ns; /* by cause */
};

void cpu_meters_add_part(struct cpu_meters *meters, struct metered_part part);
void cpu_meters_add_off_cpu(struct cpu_meters *meters, uint32_t off_cpu, double extra_ns);
/* Moves the time between the causes, and frees the meters. */
void cpu_meters_finish(struct cpu_meters *meters, struct causes *causes);

#endif
