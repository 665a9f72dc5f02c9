/* Pairs a pending track's begins with its ends, by stack. An end that names an open span ends the
 * innermost one of that name. */
#ifndef ETCH_MODEL_PAIR_BEGIN_END_H
#define ETCH_MODEL_PAIR_BEGIN_END_H

#include "model/pair/pending.h"
#include "model/select/window_filter.h"

/* Events are known by their index on the track. */
struct sort_entry {
    uint32_t event;
    uint32_t ranked_as;   /* among events of one time it goes as this one would, or NONE */
    uint32_t begin_depth; /* of a begin or instant, its place on the stack of begins from 1 */
};

typedef VECTOR(struct sort_entry) sort_order;

/* `order` lists the track's events by time. Each begin gets its duration, and the ends and losses
 * leave the list. */
void begin_end_pair(struct pending *pending, track_id track, struct dropped_pairs dropped,
                    sort_order *order);

#endif
