/* The work that each track caused on other tracks, by links, and so may have waited for.
 *
 * Work that is handed on and outlasts the span that handed it on counts for the first sender too.
 * A link back to a span that was waiting for its sender is a reply, and is no work. */
#ifndef ETCH_ANALYZE_EXPLAIN_CHARGE_CAUSED_WORK_H
#define ETCH_ANALYZE_EXPLAIN_CHARGE_CAUSED_WORK_H

#include "model/table/trace.h"

struct caused_span {
    track_id origin; /* the track that may wait for it */
    uint32_t row;
    int64_t origin_ns; /* when that track sent the first link on the way to it */
    int64_t sent_ns;   /* when its own link was sent */
    int64_t begun_ns;  /* when it left the queue */
    int64_t end_ns;
    /* The link lies at its sender's start, where some formats put them all, so it may be later. */
    bool is_send_time_unsure;
};

struct caused_work {
    VECTOR(struct caused_span) spans; /* by origin, then end */
    size_t *first_of_track;           /* with one more at the end */
};

struct caused_slice {
    const struct caused_span *items;
    size_t count;
};

void caused_work_init(struct caused_work *work, const struct trace *trace);
void caused_work_free(struct caused_work *work);
/* The track's work that ended in (after_ns, by_ns], in that order. */
struct caused_slice caused_work_ending(const struct caused_work *work, track_id origin,
                                       int64_t after_ns, int64_t by_ns);

static inline bool caused_work_has_any(const struct caused_work *work, track_id origin) {
    return work->first_of_track[origin + 1] > work->first_of_track[origin];
}

#endif
