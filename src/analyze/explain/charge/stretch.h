/* Charges a stretch of a span's time that is in none of its children.
 *
 * Time spent waiting for caused work is set aside for the walk to follow. The collector and fiber
 * switches come next, then the thread's states, then lost events. The rest is the span's own.
 *
 * A recorder measures states for each gap between a thread's events, so their lengths are right but
 * their places within the gap are not. They are therefore matched with waits and pauses by amount,
 * and not by overlap. */
#ifndef ETCH_ANALYZE_EXPLAIN_CHARGE_STRETCH_H
#define ETCH_ANALYZE_EXPLAIN_CHARGE_STRETCH_H

#include "analyze/explain/charge/charger.h"

struct own_stretch {
    struct attribution attribution;
    uint32_t row;
    /* Whose states and samples it has: its own track, or the thread of a sequential async span. */
    track_id context_track;
    int64_t from_ns;
    int64_t to_ns;
    int64_t root_start_ns; /* work that was caused before this is not waited for */
    struct exposure exposure;
    bool is_hit;        /* may something have interrupted it? */
    uint32_t own_cause; /* it gets the page faults, and the samples taken on the CPU */
};

/* Returns the time that is the span's own, which the caller charges. */
double stretch_charge(struct charger *charger, const struct own_stretch *stretch);

#endif
