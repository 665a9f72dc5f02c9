/* Finds the stretch of time whose async events a window needs.
 *
 * No chunk lists the async spans that are open, so this looks at the async records alone: onward
 * until the window's spans have ended, and for a sink that keeps overlap, from the start. */
#ifndef ETCH_READ_ETCH_ASYNC_TIMES_H
#define ETCH_READ_ETCH_ASYNC_TIMES_H

#include "read/etch/play/replay.h"

static inline bool chunk_has_async_events(const struct block_place *place) {
    return place->has_async_ends || (place->flags & BLOCK_HAS_ASYNC_BEGINS);
}

struct time_range async_times_find(const struct replay *replay, struct time_range selected);

#endif
