/* Finds the order in which a pending track's spans nest. */
#ifndef ETCH_MODEL_PAIR_SORT_ORDER_H
#define ETCH_MODEL_PAIR_SORT_ORDER_H

#include "model/pair/begin_end.h"

/* Gives each begin its duration, and lists every event but the ends, outer spans first. */
void sort_order_find(struct pending *pending, track_id track, struct dropped_pairs dropped,
                     sort_order *order);

#endif
