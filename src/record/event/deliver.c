#include "record/event/deliver.h"

#include "record/event/check.h"
#include "record/event/declare.h"
#include "record/event/path.h"
#include "record/event/watch.h"
#include "record/os/clock.h"

struct event event_bare(enum record_kind kind) {
    static const struct value_list no_values;
    return (struct event){.kind = kind, .values.list = &no_values};
}

OUT_OF_LINE unsigned event_deliver(struct writer *writer, const struct event *event,
                                   const struct plan *plan, unsigned tentative_sessions) {
    unsigned taken = event_write(writer, event, SHAPE_LIST, REACH_FULL, plan);
    FOR_EACH_SLOT(slot, taken & ~tentative_sessions) {
        channel_keep_all(&writer->channels[slot]);
    }
    FOR_EACH_SLOT(slot, plan->sessions & ~taken) {
        session_count_loss(writer->channels[slot].session, event->kind);
    }
    return taken;
}

/* The sessions that are to lose a frame. */
typedef unsigned frame_judge(const struct track *track, const struct frame *frame,
                             const void *context);

/* Closes frames from `lowest` up, each in the sessions that the judge names, and removes those that
 * no session has left. */
static RARE void abandon_frames(struct writer *writer, struct track *track, struct frame *lowest,
                                frame_judge *judge, const void *context, bool leaves_gaps) {
    struct event event = event_bare(RECORD_ABANDON);
    struct plan plan = {.track = track};
    for (struct frame *frame = track->top; frame >= lowest; frame--) {
        unsigned losing = judge(track, frame, context);
        plan.sessions = frame_recorded(frame) & losing;
        if (plan.sessions) {
            plan.ticks = clock_ticks();
            writer_check(writer, plan.ticks);
            event_deliver(writer, &event, &plan, 0);
        }
        if (frame->token & MARK_WATCHED) {
            watch_frame_end(writer, frame, plan.sessions, 0);
        }
        frame->token &= ~marks_of(losing, losing);
        FOR_EACH_SLOT(slot, frame_recorded(frame)) {
            plan.levels[slot]++;
        }
    }
    track_compact(track, lowest, leaves_gaps);
}

static unsigned judge_all(const struct track *track, const struct frame *frame,
                          const void *unused) {
    (void)track, (void)unused;
    return frame_listening(frame);
}

static unsigned judge_by_hand(const struct track *track, const struct frame *frame,
                              const void *category) {
    bool matches = (frame->token & MARK_BY_HAND) && category_of(&frame->name->head) == category;
    return matches ? judge_all(track, frame, NULL) : 0;
}

static RARE unsigned judge_switched(const struct track *track, const struct frame *frame,
                                    const void *unused) {
    (void)unused;
    const struct category *category = category_of(&frame->name->head);
    unsigned switched = 0;
    FOR_EACH_SLOT(slot, frame_listening(frame)) {
        switched |= (unsigned)(LOAD(&category->changed_epoch[slot]) > track->epoch) << slot;
    }
    return switched;
}

/* Takes out of the frames, without a word, the sessions that have stopped or been replaced. */
static RARE void forget_ended_sessions(const struct writer *writer, struct track *track) {
    unsigned ended = 0;
    for (unsigned slot = 0; slot < SESSION_SLOTS; slot++) {
        if (!(writer->sessions >> slot & 1) ||
            writer->channels[slot].session_epoch > track->epoch) {
            ended |= 1U << slot;
            track->stated_serial[slot] = 0;
        }
    }
    for (struct frame *frame = track->top; frame > track->frames; frame--) {
        frame->token &= ~marks_of(ended, ended);
    }
}

RARE void spans_catch_up(struct writer *writer) {
    struct track *tracks[] = {&writer->own, writer->track};
    for (size_t i = 0; i < 2; i++) {
        if (tracks[i]->epoch != writer->epoch) {
            forget_ended_sessions(writer, tracks[i]);
        }
    }
    for (size_t i = 0; i < 2; i++) {
        if (tracks[i]->epoch != writer->epoch) {
            abandon_frames(writer, tracks[i], tracks[i]->frames + 1, judge_switched, NULL, true);
            tracks[i]->epoch = writer->epoch;
        }
    }
}

void spans_unwind(struct writer *writer, size_t depth) {
    struct track *track = writer->track;
    if (depth < (size_t)(track->top - track->frames)) {
        abandon_frames(writer, track, track->frames + depth + 1, judge_all, NULL, false);
    }
}

void spans_give_up_category(struct writer *writer, const struct category *category) {
    struct track *track = writer->track;
    abandon_frames(writer, track, track->frames + 1, judge_by_hand, category, true);
}
