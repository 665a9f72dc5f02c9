/* The event path at its full reach, and spans that are given up. For a busy writer. */
#ifndef ETCH_RECORD_EVENT_DELIVER_H
#define ETCH_RECORD_EVENT_DELIVER_H

#include "record/event/event.h"

/* An event of this kind with no name and no values. */
INTERNAL struct event event_bare(enum record_kind kind);

/* Writes it to the plan's sessions, and counts it as lost in those that have no room. Returns those
 * that took it. All but `tentative_sessions` are told to keep what they have. */
INTERNAL unsigned event_deliver(struct writer *writer, const struct event *event,
                                const struct plan *plan, unsigned tentative_sessions);

/* These three close spans as incomplete. */

/* Those of its tracks that a change to the sessions has broken. */
INTERNAL void spans_catch_up(struct writer *writer);
/* The running track's beyond this depth. */
INTERNAL void spans_unwind(struct writer *writer, size_t depth);
/* The running track's that were begun by hand in this category. */
INTERNAL void spans_give_up_category(struct writer *writer, const struct category *category);

#endif
