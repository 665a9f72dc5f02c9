/* Epochs, and freeing what writers may still be using without ever waiting for them.
 *
 * Every change to the sessions starts a new epoch. A writer marks itself busy, then compares the
 * epoch with the one it knows, and catches up if they differ. So what was unpublished before an
 * epoch is free once each writer is idle or knows that epoch, and no reader is about. Most events
 * are spared the comparison: whoever starts an epoch closes every writer's windows. */
#ifndef ETCH_RECORD_STATE_EPOCH_H
#define ETCH_RECORD_STATE_EPOCH_H

#include "record/os/pages.h"

SHARED_VARIABLE uint64_t etch_epoch_;

/* The low bits of an epoch count refreshes, so that epoch_next() holds whatever others do. */
#define EPOCH_STEP ((uint64_t)1 << 24)

static inline uint64_t epoch_now(void) {
    return LOAD_ACQUIRE(&etch_epoch_);
}

/* Under the control lock: every epoch after the next change is at least this. */
static inline uint64_t epoch_next(void) {
    return epoch_now() / EPOCH_STEP * EPOCH_STEP + EPOCH_STEP;
}

/* For writers_start_epoch(). A change is under the control lock; a refresh may come from anyone. */
enum epoch_cause {
    EPOCH_OF_CHANGE,
    EPOCH_OF_REFRESH
};

INTERNAL void epoch_advance(enum epoch_cause cause);

/* Between these, code that is no busy writer may read the sessions and their filters. */
INTERNAL void epoch_reader_enter(void);
INTERNAL void epoch_reader_leave(void);

/* The rest is under the control lock. */

/* Call it after the epoch that unpublished the memory has started. Does nothing for NULL. */
INTERNAL void epoch_defer_free(struct deferred_free *deferred);
/* Frees what can be freed now. `oldest_in_use` gives the oldest epoch of any busy writer. */
INTERNAL void epoch_collect(uint64_t (*oldest_in_use)(void));
INTERNAL void epoch_reset_after_fork(void);

#endif
