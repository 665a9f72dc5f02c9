/* The time that the collectors took from mutators, sorted by collector and thread. */
#ifndef ETCH_GC_MEASURE_COSTS_H
#define ETCH_GC_MEASURE_COSTS_H

#include "gc/draft.h"

/* Each set is under map_pair(collector, thread), where NONE stands for every thread. */
struct costs {
    struct intervals pauses;
    struct intervals work;      /* safepoints, stalls and incremental work */
    struct intervals scattered; /* the windows of gc_draft.scattered_work; the tag is the index */
    const struct gc_draft *draft;
};

struct costs costs_gather(const struct gc_draft *draft);
void costs_free(struct costs *costs);

/* Each of these fills `taken` with one finished set, cut to the life and tagged as mmu.h has it. */

/* The pauses that stop a thread. With NONE, those that stop every thread. */
void costs_list_pauses(const struct costs *costs, uint32_t collector, track_id thread,
                       struct extent life, struct intervals *taken);
/* Likewise, with all other work that holds it up. */
void costs_list_all(const struct costs *costs, uint32_t collector, track_id thread,
                    struct extent life, struct intervals *taken);

/* What held up one thread only. Time that is also every thread's is in it. */
int64_t costs_own_total_ns(const struct costs *costs, uint32_t collector, track_id thread);

#endif
