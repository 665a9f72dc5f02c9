/* Sums the phases that a log gives no place in time, for a sink that wants only their totals. They
 * are most of the events of a detailed G1 log. A zeroed struct is empty. */
#ifndef ETCH_READ_GC_LOG_JVM_JVM_PHASE_TOTALS_H
#define ETCH_READ_GC_LOG_JVM_JVM_PHASE_TOTALS_H

#include "read/gc_log/log_events.h"

struct jvm_phase_sum {
    string_id label;
    string_id cause; /* of its cycles, which tells whether they were forced */
    enum gc_work work;
    int64_t count;
    int64_t duration_ns;
};

struct jvm_phase_totals {
    VECTOR(struct jvm_phase_sum) sums;
    struct map index;
    VECTOR(struct jvm_phase_sum) waiting; /* for their cycle's cause, which is logged after them */
};

void jvm_phase_totals_add(struct jvm_phase_totals *totals, string_id label, enum gc_work work,
                          int64_t duration_ns);
/* Gives the waiting phases their cause. */
void jvm_phase_totals_settle(struct jvm_phase_totals *totals, string_id cause);
/* Adds an instant for each sum, and frees them. */
void jvm_phase_totals_finish(struct jvm_phase_totals *totals, const struct log_collector *collector,
                             const struct catalog *catalog, track_id thread, int64_t time_ns);

#endif
