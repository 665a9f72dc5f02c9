#include "record/event/watch.h"

#include "record/event/notes.h"
#include "record/os/clock.h"
#include "record/os/thread.h"

enum {
    MOST_NOTED_FIRINGS = 64, /* for one snapshot */
};

static void note_firing(unsigned slot, const struct trigger *trigger,
                        const struct watched_span *span, const char *sub, uint64_t end_ticks) {
    struct {
        struct firing_note firing;
        char texts[DESCRIPTION_MOST_BYTES];
    } payload;
    payload.firing = (struct firing_note){span->fiber, end_ticks, trigger->ns};
    struct naming naming = name_naming(span->name);
    char *name = put_text(payload.texts, sizeof payload.texts / 2, naming.category) + 1;
    char *end = put_name(name, sizeof payload.texts / 2, naming.name, sub) + 1;
    note_write(1U << slot, NOTE_FIRING, (struct note){span->start_ticks, span->tid}, &payload,
               (size_t)(end - (char *)&payload));
}

RARE bool watch_fire(unsigned slot, struct session *session, const struct watched_span *span,
                     const char *sub, uint64_t end_ticks) {
    uint64_t ticks = end_ticks ? end_ticks : clock_file_ticks();
    uint64_t count = triggers_fire(&session->triggers, clock_ns_in(ticks - span->start_ticks));
    if (count > 0 && count <= MOST_NOTED_FIRINGS) {
        note_firing(slot, &session->triggers.list[span->trigger - 1], span, sub, end_ticks);
    }
    if (count == 1) {
        doorbell_ring();
    }
    return count > 0;
}

static void judge_ended_span(unsigned slot, struct session *session,
                             const struct watched_span *span, const char *sub, uint64_t end_ticks) {
    const struct trigger *trigger = &session->triggers.list[span->trigger - 1];
    if ((int64_t)(end_ticks - span->start_ticks) > (int64_t)trigger->ticks &&
        !watch_fire(slot, session, span, sub, end_ticks) && session->store) {
        FETCH_ADD(&store_header(session->store)->missed_triggers, 1);
    }
}

static OUT_OF_LINE uint32_t trigger_of(const struct channel *channel, const struct etch_name *name,
                                       const char *sub) {
    uint32_t index = name_index(&name->head);
    if (!sub && channel->sites && LOAD_ACQUIRE(&channel->sites->heads[index].second_half)) {
        return LOAD_RELAXED(&channel->sites->triggers[index]);
    }
    return triggers_match(&channel->session->triggers, name, sub);
}

static struct watched_span span_of_frame(const struct writer *writer, unsigned slot,
                                         const struct track *track, const struct frame *frame) {
    return (struct watched_span){
        .name = frame->name,
        .start_ticks = frame->start_ticks + track->offset_ticks,
        .fiber = track->fiber,
        .tid = writer->tid,
        .trigger = trigger_of(&writer->channels[slot], frame->name, frame_sub(frame)),
    };
}

OUT_OF_LINE void watch_new_frames(struct writer *writer, struct track *track, uint64_t ticks) {
    for (struct frame *frame = track->top;
         frame > track->frames && frame->start_ticks >= track->judged_ticks; frame--) {
        unsigned sessions = frame->token & MARK_WATCHED ? 0 : frame_recorded(frame);
        FOR_EACH_SLOT(slot, sessions & writer->trigger_sessions) {
            struct watched_span span = span_of_frame(writer, slot, track, frame);
            if (span.trigger) {
                frame->token |= MARK_WATCHED | MARK_SLOW_END;
                watch_table_add(&writer->channels[slot].session->triggers.open_spans,
                                frame->token / TOKEN_STEP, &span);
            }
        }
    }
    /* A little early, for the counter of another core that is a little behind. */
    track->judged_ticks = ticks - writer->check_interval_ticks / 16;
}

OUT_OF_LINE void watch_frame_end(struct writer *writer, const struct frame *frame,
                                 unsigned sessions, uint64_t ticks) {
    FOR_EACH_SLOT(slot, sessions & writer->trigger_sessions) {
        struct session *session = writer->channels[slot].session;
        struct watched_span span = span_of_frame(writer, slot, writer->track, frame);
        uint64_t unused_start;
        watch_table_take(&session->triggers.open_spans, frame->token / TOKEN_STEP, &unused_start);
        if (span.trigger && ticks) {
            judge_ended_span(slot, session, &span, frame_sub(frame), ticks + writer->offset_ticks);
        }
    }
}

OUT_OF_LINE void watch_async_event(struct writer *writer, const struct event *event,
                                   unsigned sessions, uint64_t ticks) {
    const char *sub = event->sub.length ? event->sub.start : NULL;
    FOR_EACH_SLOT(slot, sessions & writer->trigger_sessions) {
        struct session *session = writer->channels[slot].session;
        struct watched_span span = {.name = name_of_head(event->name),
                                    .start_ticks = ticks + writer->offset_ticks};
        span.trigger = trigger_of(&writer->channels[slot], span.name, sub);
        if (!span.trigger) {
            continue;
        }
        uint64_t name_hash = span.name->name_hash ^ checksum(sub, event->sub.length);
        uint64_t key = ~(event->id * 0x9e3779b97f4a7c15U + name_hash);
        if (event->kind == RECORD_ASYNC_BEGIN) {
            watch_table_add(&session->triggers.open_spans, key, &span);
        } else if (watch_table_take(&session->triggers.open_spans, key, &span.start_ticks)) {
            judge_ended_span(slot, session, &span, sub, ticks + writer->offset_ticks);
        }
    }
}
