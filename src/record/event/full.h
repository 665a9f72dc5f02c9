/* Any event, for any sessions, in any state. This defines what each event means. */
#ifndef ETCH_RECORD_EVENT_FULL_H
#define ETCH_RECORD_EVENT_FULL_H

#include "record/event/event.h"

/* Nothing here changes errno. The values of a struct event are a list. */

/* These three give false or 0 if it needs the full path. The last two are quicker, for a span with
 * no values: a begin gives its token, and an end has a name or else a scope's token. */
INTERNAL bool event_try_any(struct event *event);
INTERNAL uint64_t begin_try_any(const struct etch_name_head *name, bool is_scope, uint64_t min_ns);
INTERNAL bool end_try_any(const struct etch_name_head *name, uint64_t token);

/* The event's name must be interned if it needs a site. Sets its id to 0 if it has none to give. */
INTERNAL void event_record_fully(struct event *event);
INTERNAL void scope_end_fully(uint64_t token);

/* Counts an event that could not even be looked at. */
INTERNAL void event_drop(const struct category *category, enum record_kind kind);

/* This thread's writer, busy and up to date; or NULL if it was busy already. */
INTERNAL struct writer *writer_enter_caught_up(void);
/* If this thread's writer is busy, a longjmp has left an event. This makes it usable again. */
INTERNAL void writer_recover_from_jump(void);

#endif
