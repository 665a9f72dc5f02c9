/* When a thread or fiber was kept from running: by a collector, or by being switched out.
 *
 * A question about a stretch of time takes O(log n), however many pauses fall in it, and no instant
 * is counted twice. What a track needs is worked out when it is first asked about. */
#ifndef ETCH_ANALYZE_EXPLAIN_CHARGE_INTERRUPTIONS_H
#define ETCH_ANALYZE_EXPLAIN_CHARGE_INTERRUPTIONS_H

#include "gc/gc_model.h"
#include "model/table/trace.h"

struct interrupter {
    const char *collector; /* NULL for time that was spent switched out */
    enum gc_time gc_time;
};

struct interruption {
    struct interrupter by;
    int64_t duration_ns;
};

struct interruption_list {
    const struct interruption *items;
    size_t count;
};

/* What can interrupt a span. */
struct exposure {
    const struct interruption_scope *process;
    const struct interruption_scope *track;
};

struct interruptions;

struct interruptions *interruptions_create(const struct trace *trace, const struct gc_model *gc);
void interruptions_free(struct interruptions *interruptions);

/* An async span is exposed to its process's pauses, and to the collector's work on a thread only if
 * it began and ended there, as in an event loop. */
struct exposure interruptions_exposure(struct interruptions *interruptions, uint32_t span);
/* The same without what interrupts just its own track. */
struct exposure exposure_to_pauses(struct exposure exposure);
/* False only if interruptions_measure() would find nothing. */
bool exposure_is_hit(struct exposure exposure, int64_t from_ns, int64_t to_ns);
/* The time lost to each interrupter. The list is valid until the next call. */
struct interruption_list interruptions_measure(struct interruptions *interruptions,
                                               struct exposure exposure, int64_t from_ns,
                                               int64_t to_ns);

#endif
