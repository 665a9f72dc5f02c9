/* Triggers: a span that lasts too long asks for a snapshot, and the housekeeper writes it. */
#ifndef ETCH_RECORD_TRIGGER_H
#define ETCH_RECORD_TRIGGER_H

#include "format/settings.h"
#include "record/internal.h"

struct emission;
struct frame;
struct session;
struct store;

enum {
    TRIGGER_ASYNC_SLOTS = 4096
};

struct triggers {
    /* Set before the session is published. */
    struct trigger list[MOST_TRIGGERS];
    size_t count;
    uint64_t least_ticks; /* UINT64_MAX if there are none */

    uint64_t slow_spans; /* counted by writers, and taken by the housekeeper */
    uint64_t async_starts[TRIGGER_ASYNC_SLOTS]; /* ticks, with a hash of the id in the low bits */

    /* Under the control lock. */
    int64_t due_ns;        /* when the snapshot that is pending will be written; or 0 */
    uint64_t due_position; /* or when the writers get here, before the span is overwritten */
    int64_t quiet_until_ns;
    unsigned written;
};

/* Once the clock is prepared. */
INTERNAL void triggers_arm(struct triggers *triggers);
INTERNAL void triggers_reset_after_fork(struct triggers *triggers);

/* For writers. */
INTERNAL void triggers_check_span(struct triggers *triggers, const struct frame *frame,
                                  uint64_t ticks);
INTERNAL void triggers_check_async(struct triggers *triggers, const struct emission *emission,
                                   uint64_t ticks);

/* Writes the snapshot if it is due, or pending and `is_last_chance`. Returns whether one is still
 * pending. Under the control lock. */
INTERNAL bool triggers_serve(struct session *session, struct store *store, bool is_last_chance);

#endif
