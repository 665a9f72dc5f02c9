/* Starts, changes and stops sessions. Under the control lock; those that can fail return -errno. */
#ifndef ETCH_RECORD_CONTROL_SESSIONS_H
#define ETCH_RECORD_CONTROL_SESSIONS_H

#include "record/state/session.h"

struct session_request {
    etch_options options;
    int descriptor; /* an empty file to use in place of a path, which is taken over; or -1 */
};

/* Before any session starts: the id that `etch record` has given. */
INTERNAL void sessions_join_family(uint64_t id);

INTERNAL int session_start(const struct session_request *request, uint64_t *number);
/* NULL if it has stopped. */
INTERNAL struct session *session_find(uint64_t number);
INTERNAL int session_set_categories(struct session *session, const char *categories);
INTERNAL void session_stop(struct session *session);

/* Applies the sessions' filters to every category, and starts an epoch. */
INTERNAL void sessions_apply_filters(void);
INTERNAL void sessions_stop_all(void);
/* From here on none can start. */
INTERNAL void sessions_shut_down(void);
INTERNAL bool sessions_are_shut_down(void);

INTERNAL void sessions_continue_after_fork(void);
/* In a forked child, at its first event. */
INTERNAL void sessions_wake(void);

#endif
