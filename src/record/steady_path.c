#include "record/steady_path.h"

#include "record/clock.h"
#include "record/fast_values.h"
#include "record/session.h"
#include "record/writer.h"

enum {
    STAGED_WORDS = 96
};

/* A record that is put together on the stack, to be copied to each session. */
struct staged_record {
    enum record_kind kind;
    uint32_t site;
    const struct category *category;
    size_t bytes;
    uint64_t ticks;
    uint64_t *words; /* the header's place, then the ids and values */
};

FAST struct writer *steady_enter(void) {
    struct writer *writer = etch_writer_;
    if (UNLIKELY(!writer_try_enter(writer))) {
        return NULL;
    }
    if (UNLIKELY(writer->gate.steady_epoch != epoch_now())) {
        writer_stop_being_busy(writer, WRITER_IDLE);
        return NULL;
    }
    writer_take_top(writer);
    return writer;
}

FAST bool steady_leave(struct writer *writer, bool succeeded) {
    writer_rest(writer);
    return succeeded;
}

FAST bool wants_cpu_time(const struct writer *writer, const struct category *category) {
    return writer->cpu_sessions && (LOAD(&category->cpu_sessions) & writer->cpu_sessions);
}

FAST bool may_set_off_trigger(const struct writer *writer, const struct frame *frame,
                              uint64_t ticks) {
    return ticks - ticks_whole(frame->start) > writer->gate.trigger_ticks;
}

/* To all of the sessions, or to none. */
FAST bool copy_to_lanes(struct writer *writer, unsigned sessions,
                        const struct staged_record *record) {
    FOR_EACH_LANE(lane, writer, sessions) {
        if (UNLIKELY(!lane_reserve_at_once(lane, writer->track, record->bytes, record->ticks)) &&
            !writer_make_room(writer, sessions, record->bytes, record->ticks)) {
            return false;
        }
    }
    record->words[0] =
        header_word(head_of(record->kind, record->bytes, record->site), (uint32_t)record->ticks);
    bool is_async = record->kind == RECORD_ASYNC_BEGIN || record->kind == RECORD_ASYNC_END;
    uint64_t added = record->bytes + (kind_is_counted(record->kind) ? COMMIT_ONE_EVENT : 0);
    FOR_EACH_LANE(lane, writer, sessions) {
        struct block_header *block = lane->current.block;
        uint64_t commit = LOAD_RELAXED(&block->commit);
        uint64_t *out = (uint64_t *)((char *)block + commit_used(commit));
        if (is_async) {
            record->words[2] =
                session_async_generation(lane->session, lane->slot, record->category);
        }
        fast_copy_words(out, record->words, record->bytes / WORD_BYTES);
        STORE_RELEASE(&block->commit, commit + added); /* release: as block_commit() */
    }
    return true;
}

/* Is the span that the event means the innermost, and known to just these sessions? */
FAST bool is_innermost(const struct frame *frame, uint64_t site_word, unsigned sessions,
                       uint64_t ignored_marks) {
    uint64_t wanted = marks_of(sessions, sessions) | MARK_BY_HAND | ignored_marks;
    return ((frame->token & TOKEN_MARKS) | ignored_marks) == wanted &&
           site_word_category(frame->site_word) == site_word_category(site_word);
}

FAST bool is_steady(const struct writer *writer, uint64_t site_word, unsigned sessions,
                    const struct staged_record *record) {
    const struct track *track = writer->track;
    switch (record->kind) {
    case RECORD_BEGIN:
        return track->top < track->last && !wants_cpu_time(writer, record->category);
    case RECORD_END:
    case RECORD_NEXT:
        return is_innermost(track->top, site_word, sessions, 0) &&
               !wants_cpu_time(writer, record->category) &&
               !may_set_off_trigger(writer, track->top, record->ticks);
    case RECORD_ARGS:
        return is_innermost(track->top, site_word, sessions, MARK_BY_HAND | MARK_HAS_TEXT);
    case RECORD_LINK_OUT:
    case RECORD_LINK_IN:
        return record->words[1] != 0 &&
               is_innermost(track->top, site_word, sessions, MARK_BY_HAND | MARK_HAS_TEXT);
    case RECORD_ASYNC_BEGIN:
    case RECORD_ASYNC_END:
        return writer->gate.trigger_ticks == UINT64_MAX;
    default:
        return true;
    }
}

/* What the event does to the open spans. Returns a scope's token, or a new link. */
FAST uint64_t take_effect(struct writer *writer, const struct steady_event *event,
                          unsigned sessions, const struct staged_record *record) {
    struct track *track = writer->track;
    if (record->kind == RECORD_LINK_OUT) {
        return writer->next_link++;
    }
    if (record->kind == RECORD_END) {
        track->top--;
    }
    if (record->kind != RECORD_BEGIN && record->kind != RECORD_NEXT) {
        return 0;
    }
    struct frame *frame = track->top + (record->kind == RECORD_BEGIN);
    frame->token = writer_new_token(writer) | marks_of(sessions, sessions) |
                   (event->is_scope ? 0 : MARK_BY_HAND);
    frame->site_word = event->site_word;
    frame->start = ticks_in_halves(record->ticks);
    track->top = frame;
    return frame->token;
}

OUT_OF_LINE bool steady_record(struct steady_event *event) {
    uint64_t words[STAGED_WORDS];
    struct staged_record record = {
        .kind = head_kind((uint32_t)event->site_word),
        .site = head_site((uint32_t)event->site_word),
        .category = category_of_number(site_word_category(event->site_word)),
        .words = words,
    };
    uint64_t *end = words + 1 + kind_id_words(record.kind);
    words[1] = event->id;
    if (event->types) {
        end =
            fast_copy_values(end, (const char *)(words + STAGED_WORDS), event->words, event->types);
    }
    struct writer *writer = end ? steady_enter() : NULL;
    if (UNLIKELY(!writer)) {
        return false;
    }
    if (record.kind == RECORD_LINK_OUT) {
        words[1] = writer->next_link;
    }
    record.bytes = (size_t)(end - words) * WORD_BYTES;
    record.ticks = clock_ticks();
    unsigned sessions = category_sessions(record.category) & writer->sessions;
    if (UNLIKELY(!sessions || !is_steady(writer, event->site_word, sessions, &record) ||
                 !copy_to_lanes(writer, sessions, &record))) {
        return steady_leave(writer, false);
    }
    event->id = take_effect(writer, event, sessions, &record);
    return steady_leave(writer, true);
}

bool steady_scope_end(uint64_t token) {
    struct writer *writer = steady_enter();
    if (UNLIKELY(!writer)) {
        return false;
    }
    const struct frame *frame = writer->track->top;
    uint64_t header;
    struct staged_record record = {
        .kind = RECORD_END, .bytes = WORD_BYTES, .ticks = clock_ticks(), .words = &header};
    if (UNLIKELY(frame->token != token || may_set_off_trigger(writer, frame, record.ticks) ||
                 !copy_to_lanes(writer, frame_recorded(frame), &record))) {
        return steady_leave(writer, false);
    }
    writer->track->top--;
    return steady_leave(writer, true);
}
