/* The stretches of each track whose events were lost, as catalog.losses tells them. Nothing is
 * known of such time, so it is no span's self time. */
#ifndef ETCH_MODEL_TYPES_LOSS_INDEX_H
#define ETCH_MODEL_TYPES_LOSS_INDEX_H

#include "model/types/catalog.h"
#include "model/types/time_ranges.h"

typedef VECTOR(struct time_range) lost_ranges;

/* A zeroed index is empty. It catches up with the catalog whenever it is asked. */
struct loss_index {
    size_t indexed_count;
    VECTOR(lost_ranges) tracks;
};

/* How much of the range was lost on the track. */
int64_t loss_index_lost_ns(struct loss_index *index, const struct catalog *catalog, track_id track,
                           struct time_range range);
void loss_index_free(struct loss_index *index);

#endif
