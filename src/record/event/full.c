#include "record/event/full.h"

#include "record/event/check.h"
#include "record/event/deliver.h"
#include "record/event/plain.h"
#include "record/event/retraction.h"
#include "record/event/watch.h"
#include "record/os/thread.h"

OUT_OF_LINE bool event_try_any(struct event *event) {
    return event_try(event, SHAPE_LIST, REACH_ANY_SESSIONS);
}

OUT_OF_LINE uint64_t begin_try_any(const struct etch_name_head *name, bool is_scope,
                                   uint64_t min_ns) {
    struct event event = {RECORD_BEGIN, is_scope, name, .min_ns = min_ns};
    return event_try(&event, SHAPE_NONE, REACH_ANY_SESSIONS) ? event.id : 0;
}

OUT_OF_LINE bool end_try_any(const struct etch_name_head *name, uint64_t token) {
    struct event event = {RECORD_END, .is_scope = !name, name, token};
    return event_try(&event, SHAPE_NONE, REACH_ANY_SESSIONS);
}

static struct writer *caught_up(struct writer *writer) {
    if (writer && (writer->own.epoch != writer->epoch || writer->track->epoch != writer->epoch)) {
        spans_catch_up(writer);
    }
    return writer;
}

OUT_OF_LINE struct writer *writer_enter_caught_up(void) {
    writers_call_hook();
    return caught_up(writer_enter());
}

/* Checks and CPU time are read outside a span and inside it, in that order. So a span holds none of
 * the first, and its CPU time cannot come to more than its own. */
static OUT_OF_LINE void plan_time(struct writer *writer, struct plan *plan,
                                  const struct category *category, enum record_kind kind) {
    bool begins = kind == RECORD_BEGIN || kind == RECORD_ASYNC_BEGIN;
    if (writer->cpu_sessions && kind <= RECORD_NEXT) {
        plan->cpu_sessions = (unsigned)LOAD(&category->cpu_sessions) & writer->cpu_sessions;
    }
    if (plan->cpu_sessions && !begins) {
        plan->cpu_ns = clock_thread_cpu_ns() + writer->track->cpu_offset_ns;
    }
    plan->ticks = clock_ticks();
    if (writer_check(writer, plan->ticks) && begins) {
        plan->ticks = clock_ticks();
    }
    if (plan->cpu_sessions && begins) {
        plan->cpu_ns = clock_thread_cpu_ns() + writer->track->cpu_offset_ns;
    }
}

static void aim_at_frame(struct plan *plan, const struct frame *frame) {
    plan->sessions = frame_recorded(frame);
    FOR_EACH_SLOT(slot, frame == plan->track->top ? 0 : plan->sessions) {
        plan->levels[slot] = track_level(plan->track, frame, slot);
    }
}

/* There must be room for the frame. Returns the token that a scope is to hold. */
static OUT_OF_LINE uint64_t begin_span(struct writer *writer, const struct event *event,
                                       const struct plan *plan) {
    unsigned tentative = begin_tentative_sessions(writer, event, plan->sessions);
    unsigned recorded = event_deliver(writer, event, plan, tentative);
    struct frame *frame = plan->track->top + 1;
    uint64_t marks = marks_of(recorded, plan->sessions) | (tentative ? MARKS_TENTATIVE : 0);
    if (recorded != plan->sessions || plan->cpu_sessions) {
        marks |= MARK_SLOW_END;
    }
    frame->min_ns = event->min_ns;
    frame_describe(frame, event, plan->ticks);
    uint64_t token = frame_open(writer, frame, event, marks);
    plan->track->top = frame;
    return token & ~(uint64_t)MARK_SLOW_END;
}

static OUT_OF_LINE void end_span(struct writer *writer, const struct event *event,
                                 struct plan *plan, struct frame *frame) {
    aim_at_frame(plan, frame);
    if ((frame->token & MARK_TENTATIVE) && frame == plan->track->top) {
        plan->sessions &= ~frame_retract(writer, frame, plan->ticks);
    }
    if (plan->sessions) {
        event_deliver(writer, event, plan, 0);
    }
    if (frame->token & MARK_WATCHED) {
        watch_frame_end(writer, frame, frame_recorded(frame), plan->ticks);
    }
    frame->token &= MARK_HAS_GAP;
    track_compact(plan->track, frame, false);
}

/* When the stack is full, a begin by hand gives up the open ones of its category: if it were
 * dropped instead, its end would close one of them. */
static bool make_room_for_begin(struct writer *writer, const struct event *event,
                                unsigned sessions) {
    if (!track_make_room(writer->track) && !event->is_scope) {
        spans_give_up_category(writer, category_of(event->name));
    }
    bool has_room = writer->track->top < writer->track->last;
    FOR_EACH_SLOT(slot, has_room ? 0 : sessions) {
        session_count_loss(writer->channels[slot].session, RECORD_BEGIN);
    }
    return has_room;
}

static void act_on_frame(struct writer *writer, struct event *event, struct plan *plan,
                         struct frame *frame) {
    if (event->kind == RECORD_END) {
        end_span(writer, event, plan, frame);
        return;
    }
    if (event->kind == RECORD_NEXT) {
        struct plan ending = *plan;
        struct event end = event_bare(RECORD_END);
        end_span(writer, &end, &ending, frame);
        event->kind = RECORD_BEGIN;
        begin_span(writer, event, plan);
        return;
    }
    if (event->kind == RECORD_LINK_OUT) {
        writer->next_link = writer->next_link ? writer->next_link : system_random() | 1;
        event->id = writer->next_link++;
    }
    /* Its own values do not keep a span from being left out, but a link does. */
    bool is_tentative = event->kind == RECORD_ARGS && frame == plan->track->top;
    aim_at_frame(plan, frame);
    event_deliver(writer, event, plan, is_tentative ? plan->sessions : 0);
}

/* Returns a scope's token or a new link, or 0. */
static uint64_t record_event(struct writer *writer, struct event *event) {
    const struct category *category = category_of(event->name);
    enum record_kind kind = event->kind;
    struct plan plan = {writer->track, .sessions = category_sessions(category) & writer->sessions};
    struct frame *frame = NULL;
    if (kind_acts_on_open_span(kind)) {
        frame = track_find(plan.track, category, kind <= RECORD_NEXT ? MARK_BY_HAND : 0);
        plan.sessions = frame ? plan.sessions : 0;
    }
    if (!plan.sessions ||
        (kind == RECORD_BEGIN && !make_room_for_begin(writer, event, plan.sessions))) {
        return 0;
    }
    plan_time(writer, &plan, category, kind);
    if (kind == RECORD_BEGIN) {
        return begin_span(writer, event, &plan);
    }
    if (frame) {
        act_on_frame(writer, event, &plan, frame);
        return event->id;
    }
    event_deliver(writer, event, &plan, 0);
    if (kind_is_async(kind) && writer->trigger_sessions) {
        watch_async_event(writer, event, plan.sessions, plan.ticks);
    }
    return 0;
}

RARE void event_drop(const struct category *category, enum record_kind kind) {
    if (!kind_is_counted(kind) && kind != RECORD_ASYNC_END) {
        return; /* its begin was dropped too */
    }
    epoch_reader_enter();
    FOR_EACH_SLOT(slot, category_sessions(category)) {
        struct session *session = session_in_slot(slot);
        if (session) {
            session_count_loss(session, kind);
        }
    }
    epoch_reader_leave();
}

OUT_OF_LINE void event_record_fully(struct event *event) {
    if (event->kind == RECORD_LINK_IN && event->id == 0) {
        return;
    }
    int saved_errno = errno;
    struct writer *writer = writer_enter_caught_up();
    writer = writer ? writer : caught_up(writer_enter_for_handler());
    if (writer) {
        event->id = record_event(writer, event);
        writer_leave(writer);
    } else {
        event_drop(category_of(event->name), event->kind);
        event->id = 0;
    }
    errno = saved_errno;
}

/* Leaves the writer. False if it has no such scope. */
static OUT_OF_LINE bool end_scope_of(struct writer *writer, uint64_t token) {
    struct frame *frame = writer ? track_find_token(writer->track, token) : NULL;
    if (frame) {
        struct event end = event_bare(RECORD_END);
        struct plan plan = {.track = writer->track};
        spans_unwind(writer, (size_t)(frame - plan.track->frames));
        plan_time(writer, &plan, category_of(&frame->name->head), RECORD_END);
        end_span(writer, &end, &plan, frame);
    }
    if (writer) {
        writer_leave(writer);
    }
    return frame != NULL;
}

static RARE void abandon_spans_of_handler(struct writer *handler) {
    writer_recover(handler);
    if (caught_up(writer_enter_for_handler())) {
        spans_unwind(handler, 0);
        writer_leave(handler);
    }
}

OUT_OF_LINE void writer_recover_from_jump(void) {
    struct writer *writer = writer_of_thread();
    if (writer && LOAD_RELAXED(&writer->state) == WRITER_BUSY) {
        if (writer->for_handler) {
            abandon_spans_of_handler(writer->for_handler);
        }
        writer_recover(writer);
    }
}

/* If the thread is busy, either this is a handler that began the scope, or a longjmp has come. A
 * handler's scope may have been given up, but its token still says whose it was. */
static RARE void end_scope_while_busy(uint64_t token) {
    const struct writer *thread = writer_of_thread();
    const struct writer *handler = thread ? thread->for_handler : NULL;
    if (handler && writer_gave_token(handler, token)) {
        end_scope_of(caught_up(writer_enter_for_handler()), token);
    } else {
        writer_recover_from_jump();
        end_scope_of(writer_enter_caught_up(), token);
    }
}

OUT_OF_LINE void scope_end_fully(uint64_t token) {
    int saved_errno = errno;
    struct writer *writer = writer_enter_caught_up();
    if (writer) {
        end_scope_of(writer, token);
    } else {
        end_scope_while_busy(token);
    }
    errno = saved_errno;
}
