/* The sessions that are running, one in each of eight slots. */
#ifndef ETCH_RECORD_SESSION_H
#define ETCH_RECORD_SESSION_H

#include "record/category.h"
#include "record/store.h"
#include "record/trigger.h"

#include <etch/etch.h>

struct filter_text {
    struct retiree retiree;
    char text[];
};

/* Fields without a note are set before the session is published, or in a child as it forks. */
struct session {
    struct retiree retiree;
    uint64_t number; /* what its handle holds: never used twice */
    uint64_t epoch;  /* in which it started, or was forked */
    bool is_ring;
    bool is_attached;
    bool is_listening; /* these two are set under the control lock */
    bool is_stopped;
    uint64_t max_bytes;
    struct filter_text *categories; /* replaced under the control lock */
    struct filter_text *cpu_time;   /* or NULL */
    struct store *store;            /* NULL in a forked child until a writer opens it */
    uint64_t dropped_without_store; /* these two are counted by writers */
    uint64_t lost_async_ends;
    struct trace_path pattern; /* absolute, or empty */
    size_t literal_bytes;      /* of the pattern, in which %p means nothing */
    struct triggers triggers;
};

/* For a busy writer, a guest, or under the control lock. */
INTERNAL struct session *session_in_slot(unsigned slot);
/* Opens it first in a forked child. NULL if that fails. */
INTERNAL struct store *session_store(struct session *session);
INTERNAL void session_count_loss(struct session *session, enum record_kind kind);

/* An async end pairs only within a generation: not across a switch, nor past an end that was lost.
 */
static inline uint64_t session_async_generation(const struct session *session, unsigned slot,
                                                const struct category *category) {
    return LOAD(&category->changed_epoch[slot]) + LOAD(&session->lost_async_ends);
}

/* The rest is under the control lock. */

/* Takes over `descriptor`, an empty file to use in place of a path, unless it is -1. */
INTERNAL int session_start(const etch_options *options, int descriptor, uint64_t *number);
/* NULL if it has stopped. */
INTERNAL struct session *session_find(uint64_t number);
INTERNAL int session_set_categories(struct session *session, const char *categories);
INTERNAL void session_stop(struct session *session);
INTERNAL bool sessions_are_running(void);
INTERNAL void sessions_continue_after_fork(void);

#endif
