/* Finds a cycle by its collector and id. A zeroed index is empty.
 *
 * Ids nearly always count up by one, so most are kept in an array. Millions in a hash table would
 * miss the cache on every look-up. */
#ifndef ETCH_GC_DIALECTS_CYCLE_INDEX_H
#define ETCH_GC_DIALECTS_CYCLE_INDEX_H

#include "base/map.h"
#include "base/vector.h"

struct numbered_cycles {
    uint64_t first_id;
    VECTOR(uint32_t) cycles; /* each plus 1, so that 0 is none */
};

struct cycle_index {
    VECTOR(struct numbered_cycles) of_collector;
    struct map others;
};

/* Replaces an earlier cycle of this id. */
void cycle_index_add(struct cycle_index *index, uint32_t collector, int64_t id, uint32_t cycle);
/* NONE if there is none, or the id is UNKNOWN. */
uint32_t cycle_index_find(const struct cycle_index *index, uint32_t collector, int64_t id);
void cycle_index_free(struct cycle_index *index);

#endif
