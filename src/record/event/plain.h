/* Events that need no preparing, which is nearly all: their windows are open, the files have their
 * sites, and the span that they act on is the innermost. Nothing here changes errno. */
#ifndef ETCH_RECORD_EVENT_PLAIN_H
#define ETCH_RECORD_EVENT_PLAIN_H

#include "record/event/path.h"
#include "record/event/retraction.h"
#include "record/os/clock.h"

/* Is the span that the event means the innermost, and known to just these sessions? */
FAST bool means_innermost(const struct frame *top, const struct event *event, unsigned sessions,
                          uint64_t ignored) {
    ignored |= MARK_HAS_SUB;
    if (event->kind != RECORD_END && event->kind != RECORD_NEXT) {
        ignored |= MARK_BY_HAND | MARK_HAS_GAP | MARKS_TENTATIVE | MARK_WATCHED;
    }
    uint64_t wanted = marks_of(sessions, sessions) | MARK_BY_HAND;
    return ((top->token ^ wanted) & TOKEN_MARKS & ~ignored) == 0 &&
           top->name->head.sessions == LOAD_RELAXED(&event->name->sessions);
}

/* The sessions that the event is for, or 0 if only the full path can tell. */
FAST unsigned event_listeners(const struct frame *top, const struct event *event,
                              enum reach reach) {
    if (reach == REACH_ONE_SESSION) {
        return 1;
    }
    if (event->kind == RECORD_END && event->is_scope) {
        return frame_recorded(top);
    }
    /* Until a site is registered, this is no category's word, and is negative. */
    const int32_t *word = LOAD_ACQUIRE(&event->name->sessions);
    int32_t listening = LOAD_ACQUIRE(word);
    bool is_plain = LIKELY(listening > 0) &&
                    (event->kind > RECORD_NEXT ||
                     LIKELY(!LOAD_RELAXED(&((const struct category *)word)->cpu_sessions)));
    return is_plain ? (unsigned)listening : 0;
}

/* Can it act on the track as that is, but for the `ignored` marks? An async end is not counted, so
 * only the full path can have it keep the span around it from being left out. */
FAST bool event_fits_track(const struct writer *writer, const struct frame *top,
                           const struct event *event, unsigned sessions, uint64_t ignored) {
    if (event->kind == RECORD_BEGIN) {
        return LIKELY(top < writer->last);
    }
    if (event->kind == RECORD_END && event->is_scope) {
        return LIKELY((top->token | ignored) == (event->id | ignored));
    }
    if (event->kind == RECORD_ASYNC_END) {
        return LIKELY(!(top->token & MARK_TENTATIVE));
    }
    bool is_link = event->kind == RECORD_LINK_OUT || event->kind == RECORD_LINK_IN;
    return !kind_acts_on_open_span(event->kind) ||
           LIKELY(means_innermost(top, event, sessions, ignored) && (!is_link || event->id != 0));
}

FAST uint64_t event_read_clock(enum reach reach) {
    uint64_t ticks = reach == REACH_ANY_SESSIONS ? clock_ticks() : cpu_read_counter();
    SETTLE(ticks);
    return ticks;
}

FAST bool end_by_retracting(struct writer *writer, struct frame *top, const struct event *event,
                            unsigned sessions) {
    bool is_retracted = event_fits_track(writer, top, event, sessions, MARKS_TENTATIVE) &&
                        frame_try_retract(writer, top, clock_ticks());
    writer->top = top - is_retracted;
    return is_retracted;
}

/* What the event does to the open spans, once it is written. `frame` is the one that it is about.
 */
FAST void event_take_effect(struct writer *writer, struct event *event, struct frame *frame,
                            uint64_t ticks, uint64_t marks) {
    if (event->kind == RECORD_NEXT) {
        frame_describe(frame, event, ticks);
    }
    if (event->kind == RECORD_BEGIN || event->kind == RECORD_NEXT) {
        event->id = frame_open(writer, frame, event, marks) & ~(marks & MARK_SLOW_END);
        writer->top = frame;
    } else if (event->kind == RECORD_END) {
        writer->top = frame - 1;
    } else if (event->kind == RECORD_LINK_OUT) {
        writer->next_link++;
    }
}

FAST bool event_record_plain(struct writer *writer, struct event *event, enum shape shape,
                             enum reach reach) {
    struct frame *frame = writer->top;
    unsigned listeners = event_listeners(frame, event, reach);
    struct plan plan;
    plan.sessions = reach == REACH_TWO_SESSIONS ? TWO_SESSIONS : listeners;
    if (UNLIKELY(!listeners || listeners != plan.sessions)) {
        return false;
    }
    if (event->kind == RECORD_LINK_OUT) {
        event->id = writer->next_link;
    }
    bool may_retract = reach == REACH_ANY_SESSIONS;
    if (!event_fits_track(writer, frame, event, plan.sessions, 0)) {
        return may_retract && event->kind == RECORD_END &&
               end_by_retracting(writer, frame, event, plan.sessions);
    }
    plan.ticks = event_read_clock(reach);
    uint64_t marks = marks_of(plan.sessions, plan.sessions);
    if (event->kind == RECORD_BEGIN) {
        frame++;
        SETTLE(frame);
        frame_describe(frame, event, plan.ticks);
        if (may_retract && UNLIKELY(begin_tentative_sessions(writer, event, plan.sessions))) {
            marks |= MARKS_TENTATIVE;
            if (!retraction_try_note_begin(writer, plan.sessions, frame, event->min_ns)) {
                return false;
            }
        }
    }
    if (UNLIKELY(!event_write(writer, event, shape, reach, &plan))) {
        return false;
    }
    event_take_effect(writer, event, frame, plan.ticks, marks);
    return true;
}

/* Records the event if it needs no preparing. Else it returns false, and has changed nothing. */
FAST bool event_try(struct event *event, enum shape shape, enum reach reach) {
    struct writer *writer = etch_writer_;
    uintptr_t state = reach == REACH_ONE_SESSION    ? writer_ready(writer)
                      : reach == REACH_TWO_SESSIONS ? WRITER_READY_FOR_TWO
                                                    : writer->state;
    if (UNLIKELY(reach == REACH_ANY_SESSIONS ? state == WRITER_BUSY : writer->state != state)) {
        return false;
    }
    writer_become_busy(writer);
    bool is_recorded = event_record_plain(writer, event, shape, reach);
    writer_stop_being_busy(writer, state);
    return is_recorded;
}

#endif
