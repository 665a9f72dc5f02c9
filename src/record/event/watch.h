/* The writers' side of triggers.
 *
 * A span that is long enough for a trigger has a periodic check inside it, or at its end. So the
 * begins and ends of quick spans need not look at the triggers at all. */
#ifndef ETCH_RECORD_EVENT_WATCH_H
#define ETCH_RECORD_EVENT_WATCH_H

#include "record/event/event.h"

/* At a check: enters the track's new frames that a trigger watches among its open spans. */
INTERNAL void watch_new_frames(struct writer *writer, struct track *track, uint64_t ticks);
/* For a frame with MARK_WATCHED that ends in these sessions; `ticks` is 0 if it is abandoned. */
INTERNAL void watch_frame_end(struct writer *writer, const struct frame *frame, unsigned sessions,
                              uint64_t ticks);
INTERNAL void watch_async_event(struct writer *writer, const struct event *event, unsigned sessions,
                                uint64_t ticks);

/* Fires a session's trigger for a span that is past its limit. `end_ticks` is as files have it, or
 * 0 if the span is still open. False if that came too soon after the last snapshot. */
INTERNAL bool watch_fire(unsigned slot, struct session *session, const struct watched_span *span,
                         const char *sub, uint64_t end_ticks);

#endif
