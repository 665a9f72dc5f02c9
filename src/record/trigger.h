/* Triggers: a span that lasts too long asks for a snapshot, and the housekeeper writes it. */
#ifndef ETCH_RECORD_TRIGGER_H
#define ETCH_RECORD_TRIGGER_H

#include "record/internal.h"

struct emission;
struct frame;
struct store;

enum {
    MOST_TRIGGERS = 8,
    TRIGGER_NAME_BYTES = 128,
    TRIGGER_ASYNC_SLOTS = 4096
};

struct trigger {
    char name[TRIGGER_NAME_BYTES];
    uint64_t ns;
    uint64_t ticks;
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

/* "name:50ms", or a comma list of such. NULL and "" are none. */
INTERNAL bool triggers_parse(const char *text, struct trigger list[MOST_TRIGGERS], size_t *count);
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
INTERNAL bool triggers_serve(struct triggers *triggers, struct store *store, bool is_last_chance);

#endif
