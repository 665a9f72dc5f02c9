/* The cold step of the event path. */
#ifndef ETCH_RECORD_EVENT_PREPARE_H
#define ETCH_RECORD_EVENT_PREPARE_H

#include "record/event/event.h"

/* Does all that one session needs before it can take the event: the file gets its site, the chunk
 * gets room, and the records that qualify it are written. False if it must be dropped. The event's
 * values are a list. */
INTERNAL bool event_prepare(struct writer *writer, unsigned slot, const struct event *event,
                            const struct plan *plan);

#endif
