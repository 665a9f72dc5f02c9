/* Writes one event into one session's lane, or counts it as lost. */
#ifndef ETCH_RECORD_RECORD_H
#define ETCH_RECORD_RECORD_H

#include "record/emit.h"

struct record {
    enum record_kind kind; /* may differ from the emission's */
    const struct emission *emission;
    struct track *track;
    uint64_t ticks;
    uint32_t level;
    bool has_cpu_time;
    int64_t cpu_ns;
};

INTERNAL bool record_write(struct writer *writer, struct lane *lane, const struct record *record);

/* Does this session's file know the site? */
static inline bool lane_knows_site(const struct lane *lane, uint32_t site) {
    return site != 0 && lane->store && site < LOAD(&lane->store->first_missing_site);
}

#endif
