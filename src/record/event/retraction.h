/* Leaves out spans that turn out too short. A begin is written like any other, so that a crash
 * keeps it. If nothing that is kept has followed by its end, the chunk is wound back to before it.
 * All of this is for a busy writer. */
#ifndef ETCH_RECORD_EVENT_RETRACTION_H
#define ETCH_RECORD_EVENT_RETRACTION_H

#include "record/event/event.h"

/* The marks of a frame that may be left out. */
#define MARKS_TENTATIVE (MARK_TENTATIVE | MARK_SLOW_END)

/* Those of `sessions` in which a begin may be left out. */
static inline unsigned begin_tentative_sessions(const struct writer *writer,
                                                const struct event *event, unsigned sessions) {
    return sessions & (event->min_ns ? ~0U : writer->min_duration_sessions);
}

/* Before a tentative begin inside `parent`: the room that it wants in the chunk. */
INTERNAL size_t retraction_room_wanted(const struct writer *writer, unsigned slot,
                                       const struct frame *parent);
/* Just before it is written: notes in its frame where the chunk is to be wound back to. */
INTERNAL void retraction_note_begin(struct writer *writer, unsigned slot, struct frame *frame);
/* Both of those, for a begin that is to get no preparing. False if it needs some. */
INTERNAL bool retraction_try_note_begin(struct writer *writer, unsigned sessions,
                                        struct frame *frame, uint64_t min_ns);

/* For the innermost frame, with MARK_TENTATIVE, as it ends. Returns the sessions that it was taken
 * back from. */
INTERNAL unsigned frame_retract(struct writer *writer, const struct frame *frame, uint64_t ticks);
/* The same for an end that is to get no preparing: it is taken back from all, or from none. */
INTERNAL bool frame_try_retract(struct writer *writer, const struct frame *frame, uint64_t ticks);

#endif
