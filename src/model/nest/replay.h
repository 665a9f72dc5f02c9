/* Plays the events of a pending track through the stack machine, as nested spans. */
#ifndef ETCH_MODEL_NEST_REPLAY_H
#define ETCH_MODEL_NEST_REPLAY_H

#include "model/nest/nesting.h"
#include "model/pair/sort_order.h"

/* Set the first two members, and zero the rest. It serves one track after another. */
struct pending_replay {
    struct pending *pending;
    struct nesting_shared *shared;
    uint64_t total_count; /* of the events of all the tracks to come, for progress */
    uint64_t done_count;
    struct nesting stack;
    sort_order order;
    uint32_t links_to_next; /* the ends that wait for the next span */
};

void pending_replay_track(struct pending_replay *replay, track_id track,
                          struct dropped_pairs dropped);
void pending_replay_free(struct pending_replay *replay);

#endif
