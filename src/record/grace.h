/* Epochs, and freeing what writers may still be using without ever waiting for them.
 *
 * Every change to the sessions starts a new epoch. A writer marks itself busy, then compares the
 * epoch with the one it knows, and catches up if they differ. So what was unpublished before an
 * epoch is free once each writer is idle or knows that epoch, and no guest is about. The fast path
 * is spared the comparison: whoever starts an epoch closes every writer's gate. */
#ifndef ETCH_RECORD_GRACE_H
#define ETCH_RECORD_GRACE_H

#include "record/internal.h"

SHARED_VARIABLE uint64_t etch_epoch_;

static inline uint64_t epoch_now(void) {
    return LOAD_ACQUIRE(&etch_epoch_);
}

/* The low bits of an epoch count nudges, so that epoch_next() holds whatever other threads do. */
#define EPOCH_STEP ((uint64_t)1 << 24)

/* These two are under the control lock. Every epoch after epoch_advance() is at least this. */
static inline uint64_t epoch_next(void) {
    return epoch_now() / EPOCH_STEP * EPOCH_STEP + EPOCH_STEP;
}

INTERNAL void epoch_advance(void);

/* From any thread: makes every writer look at the sessions again, though none has changed. */
INTERNAL void epoch_nudge(void);

/* Between these, code that is no busy writer may use the sessions, as a guest. */
INTERNAL void grace_enter(void);
INTERNAL void grace_leave(void);

/* The first member of what is retired, which came from pages_allocate(). */
struct retiree {
    size_t bytes;
    void (*release)(struct retiree *retiree); /* optional; called before the pages are freed */
    struct retiree *next;
    uint64_t epoch;
};

/* The rest is under the control lock. Retire after the epoch that unpublished it has started. */
INTERNAL void grace_retire(struct retiree *retiree);
/* Frees what can be freed now. */
INTERNAL void grace_collect(void);
INTERNAL void grace_reset_after_fork(void);

#endif
