#include "record/emit.h"

#include "record/clock.h"
#include "record/lifecycle.h"
#include "record/record.h"
#include "record/session.h"

#include <etch/etch.h>

#include <errno.h>

static const struct emission nameless;

/* One event on its way to its sessions. */
struct delivery {
    struct writer *writer;
    struct record record;
    unsigned sessions;     /* those that listen to its category */
    unsigned cpu_sessions; /* those that want CPU time with it */
};

static struct delivery start_delivery(struct writer *writer, const struct emission *emission,
                                      const struct category *category) {
    struct delivery delivery = {
        .writer = writer,
        .record = {.kind = emission->kind, .emission = emission, .track = writer->track},
        .sessions = category_sessions(category) & writer->sessions,
    };
    if (writer->cpu_sessions && emission->kind <= RECORD_NEXT) {
        delivery.cpu_sessions = (unsigned)LOAD(&category->cpu_sessions) & writer->cpu_sessions;
    }
    /* CPU time is read inside the span, so that it cannot come to more than the span's own time. */
    bool begins = emission->kind == RECORD_BEGIN;
    delivery.record.ticks = begins ? clock_ticks() : 0;
    if (delivery.cpu_sessions) {
        delivery.record.cpu_ns = clock_thread_cpu_ns() + writer->track->cpu_offset_ns;
    }
    delivery.record.ticks = begins ? delivery.record.ticks : clock_ticks();
    writer_refresh_name(writer, delivery.record.ticks);
    return delivery;
}

/* Writes the record to some sessions, aimed at `target` if there is one. Returns those that took
 * it. */
static unsigned deliver(struct delivery *delivery, enum record_kind kind, unsigned sessions,
                        const struct frame *target) {
    struct record *record = &delivery->record;
    unsigned recorded = 0;
    record->kind = kind;
    FOR_EACH_LANE(lane, delivery->writer, sessions) {
        record->level = target ? track_level(record->track, target, lane->slot) : 0;
        record->has_cpu_time = delivery->cpu_sessions >> lane->slot & 1;
        recorded |= (unsigned)record_write(delivery->writer, lane, record) << lane->slot;
    }
    return recorded;
}

/* The sessions that are to lose a frame. */
typedef unsigned frame_judge(const struct writer *writer, const struct track *track,
                             const struct frame *frame, uint64_t context);

/* Closes frames from `lowest` up as incomplete, each in the sessions that the judge names. The
 * caller then compacts the track. */
static void abandon_frames(struct writer *writer, struct track *track, struct frame *lowest,
                           frame_judge *judge, uint64_t context) {
    uint32_t levels[SESSION_SLOTS] = {0};
    struct record record = {.kind = RECORD_ABANDON, .emission = &nameless, .track = track};
    for (struct frame *frame = track->top; frame >= lowest; frame--) {
        unsigned losing = judge(writer, track, frame, context);
        FOR_EACH_LANE(lane, writer, frame_recorded(frame)) {
            if (losing >> lane->slot & 1) {
                record.ticks = clock_ticks();
                record.level = levels[lane->slot];
                record_write(writer, lane, &record);
            } else {
                levels[lane->slot]++;
            }
        }
        frame->token &= ~marks_of(losing, losing);
    }
}

static unsigned judge_all(const struct writer *writer, const struct track *track,
                          const struct frame *frame, uint64_t unused) {
    (void)writer, (void)track, (void)unused;
    return frame_listening(frame);
}

static unsigned judge_by_hand(const struct writer *writer, const struct track *track,
                              const struct frame *frame, uint64_t category) {
    bool matches =
        (frame->token & MARK_BY_HAND) && site_word_category(frame->site_word) == category;
    return matches ? judge_all(writer, track, frame, 0) : 0;
}

static unsigned judge_switched(const struct writer *writer, const struct track *track,
                               const struct frame *frame, uint64_t unused) {
    (void)unused;
    const struct category *category = category_of_number(site_word_category(frame->site_word));
    unsigned switched = 0;
    for (unsigned slot = 0; slot < SESSION_SLOTS; slot++) {
        switched |= (unsigned)(LOAD(&category->changed_epoch[slot]) > track->epoch) << slot;
    }
    return switched & writer->sessions;
}

/* Takes out of the frames, without a word, the sessions that have stopped or been replaced. */
static void forget_ended_sessions(const struct writer *writer, struct track *track) {
    unsigned ended = 0;
    for (unsigned slot = 0; slot < SESSION_SLOTS; slot++) {
        if (!(writer->sessions >> slot & 1) || writer->lanes[slot].session_epoch > track->epoch) {
            ended |= 1U << slot;
            track->stated_serial[slot] = 0;
        }
    }
    for (struct frame *frame = track->top; frame > track->frames; frame--) {
        frame->token &= ~marks_of(ended, ended);
    }
}

RARE void emit_catch_up(struct writer *writer) {
    struct track *tracks[] = {&writer->own, writer->track};
    for (size_t i = 0; i < 2; i++) {
        if (tracks[i]->epoch != writer->epoch) {
            forget_ended_sessions(writer, tracks[i]);
        }
    }
    for (size_t i = 0; i < 2; i++) {
        if (tracks[i]->epoch != writer->epoch) {
            abandon_frames(writer, tracks[i], tracks[i]->frames + 1, judge_switched, 0);
            track_compact(tracks[i], tracks[i]->frames + 1, true);
            tracks[i]->epoch = writer->epoch;
        }
    }
}

void emit_unwind(struct writer *writer, size_t depth) {
    struct track *track = writer->track;
    if (depth < (size_t)(track->top - track->frames)) {
        abandon_frames(writer, track, track->frames + depth + 1, judge_all, 0);
        track_compact(track, track->frames + depth + 1, false);
    }
}

/* A frame keeps its name if some session could not find it from the site. */
static uint64_t name_frame(struct frame *frame, const struct delivery *delivery,
                           unsigned recorded) {
    const struct emission *emission = delivery->record.emission;
    uint32_t site = name_site(emission->name);
    FOR_EACH_LANE(lane, delivery->writer, recorded) {
        site = lane_knows_site(lane, site) ? site : 0;
    }
    frame->site_word =
        site_word_of(head_of(RECORD_BEGIN, 0, site), category_number(emission->category), 0);
    if (site && !emission->sub) {
        return 0;
    }
    struct naming naming = site ? (struct naming){0} : name_naming(emission->name);
    char *name = put_text(frame->text, sizeof frame->text / 2, naming.category) + 1;
    put_name(name, sizeof frame->text - (size_t)(name - frame->text), naming.name, emission->sub);
    return MARK_HAS_TEXT;
}

/* Returns a token that the fast path will not take for its own. */
static uint64_t push_frame(const struct delivery *delivery, unsigned recorded) {
    struct writer *writer = delivery->writer;
    struct frame *frame = writer->track->top + 1;
    uint64_t serial = writer_new_token(writer);
    frame->token = serial | marks_of(recorded, delivery->sessions) |
                   name_frame(frame, delivery, recorded) |
                   (delivery->record.emission->is_scope ? 0 : MARK_BY_HAND);
    frame->start = ticks_in_halves(delivery->record.ticks);
    writer->track->top = frame;
    return serial | MARK_BY_HAND;
}

static void pop_frame(const struct delivery *delivery, struct frame *frame) {
    FOR_EACH_LANE(lane, delivery->writer, frame_recorded(frame)) {
        triggers_check_span(&lane->session->triggers, frame, delivery->record.ticks);
    }
    frame->token &= MARK_HAS_GAP;
    track_compact(delivery->writer->track, frame, false);
}

/* When the stack is full, a begin by hand gives up the open ones of its category: if it were
 * dropped instead, its end would close one of them. */
static uint64_t emit_begin(struct delivery *delivery) {
    struct writer *writer = delivery->writer;
    struct track *track = writer->track;
    const struct emission *emission = delivery->record.emission;
    if (!track_make_room(track) && !emission->is_scope) {
        abandon_frames(writer, track, track->frames + 1, judge_by_hand,
                       category_number(emission->category));
        track_compact(track, track->frames + 1, true);
        delivery->record.ticks = clock_ticks(); /* or the lane's time would go back */
    }
    if (track->top == track->last) {
        FOR_EACH_LANE(lane, writer, delivery->sessions) {
            session_count_loss(lane->session, RECORD_BEGIN);
        }
        return 0;
    }
    return push_frame(delivery, deliver(delivery, RECORD_BEGIN, delivery->sessions, NULL));
}

static void emit_on_frame(struct delivery *delivery, struct emission *emission,
                          struct frame *frame) {
    unsigned having = frame_recorded(frame);
    if (emission->kind == RECORD_NEXT) {
        unsigned recorded = deliver(delivery, RECORD_NEXT, delivery->sessions & having, frame) |
                            deliver(delivery, RECORD_BEGIN, delivery->sessions & ~having, NULL);
        FOR_EACH_LANE(lane, delivery->writer, having & ~delivery->sessions) {
            lane_forget(lane, delivery->writer->track); /* its category is just going off */
        }
        pop_frame(delivery, frame);
        push_frame(delivery, recorded);
        return;
    }
    if (emission->kind == RECORD_LINK_OUT) {
        struct writer *writer = delivery->writer;
        writer->next_link = writer->next_link ? writer->next_link : system_random() | 1;
        emission->id = writer->next_link++;
    }
    deliver(delivery, emission->kind, having, frame);
    if (emission->kind == RECORD_END) {
        pop_frame(delivery, frame);
    }
}

static uint64_t emit_as(struct writer *writer, struct emission *emission) {
    enum record_kind kind = emission->kind;
    values_measure(&emission->values);
    struct delivery delivery = start_delivery(writer, emission, emission->category);
    if (!delivery.sessions) {
        return 0;
    }
    if (kind == RECORD_BEGIN) {
        return emit_begin(&delivery);
    }
    if (kind <= RECORD_ARGS || kind == RECORD_LINK_OUT || kind == RECORD_LINK_IN) {
        struct frame *frame = track_find(writer->track, category_number(emission->category),
                                         kind <= RECORD_NEXT ? MARK_BY_HAND : 0);
        if (frame) {
            emit_on_frame(&delivery, emission, frame);
        }
        return emission->id;
    }
    deliver(&delivery, kind, delivery.sessions, NULL);
    if (kind == RECORD_ASYNC_BEGIN || kind == RECORD_ASYNC_END) {
        FOR_EACH_LANE(lane, writer, delivery.sessions) {
            triggers_check_async(&lane->session->triggers, emission, delivery.record.ticks);
        }
    }
    return 0;
}

RARE void emit_drop(const struct category *category, enum record_kind kind) {
    if (!kind_is_counted(kind) && kind != RECORD_ASYNC_END) {
        return; /* its begin was dropped too */
    }
    grace_enter();
    for (unsigned slot = 0; slot < SESSION_SLOTS; slot++) {
        struct session *session = session_in_slot(slot);
        if (session && (category_sessions(category) >> slot & 1)) {
            session_count_loss(session, kind);
        }
    }
    grace_leave();
}

uint64_t emit(struct emission *emission) {
    if (emission->kind == RECORD_LINK_IN && emission->id == 0) {
        return 0;
    }
    int saved_errno = errno;
    uint64_t result = 0;
    struct writer *writer = writer_enter();
    if (writer) {
        result = emit_as(writer, emission);
        writer_leave(writer);
    } else {
        emit_drop(emission->category, emission->kind);
    }
    errno = saved_errno;
    return result;
}

OUT_OF_LINE void emit_scope_end(uint64_t token) {
    static const struct emission end = {.kind = RECORD_END};
    int saved_errno = errno;
    /* The scope began when the thread was not busy, so only a longjmp can have left it so. */
    writer_recover();
    struct writer *writer = writer_enter();
    struct frame *frame = writer ? track_find_token(writer->track, token) : NULL;
    if (frame) {
        emit_unwind(writer, (size_t)(frame - writer->track->frames));
        struct delivery delivery =
            start_delivery(writer, &end, category_of_number(site_word_category(frame->site_word)));
        deliver(&delivery, RECORD_END, frame_recorded(frame), NULL);
        pop_frame(&delivery, frame);
    }
    if (writer) {
        writer_leave(writer);
    }
    errno = saved_errno;
}

/* A handler that interrupts an event can open no span, and gets a depth that unwinds nothing. */
int etch_depth(void) {
    const struct writer *writer = writer_of_thread();
    if (!writer) {
        return 0;
    }
    int saved_errno = errno;
    struct writer *entered = writer_enter();
    int depth = entered ? track_tell_depth(entered->track) : -1;
    if (entered) {
        writer_leave(entered);
    }
    errno = saved_errno;
    return depth;
}

void etch_unwind(int depth) {
    if (depth < 0 || !writer_of_thread()) {
        return;
    }
    int saved_errno = errno;
    writer_recover();
    struct writer *writer = writer_enter();
    if (writer) {
        emit_unwind(writer, track_close_gaps(writer->track, (size_t)depth));
        writer_leave(writer);
    }
    errno = saved_errno;
}
