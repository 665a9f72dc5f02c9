/* A span that a writer has shown to the triggers is in their table. One that it began just before
 * it went silent is only among its frames, which are read here in a way that cannot fault. */
#include "record/control/hangs.h"

#include "record/event/watch.h"
#include "record/os/clock.h"

enum {
    MOST_PEEKED_FRAMES = 1024,
};

struct hang_search {
    unsigned slot;
    uint64_t ticks; /* as files have them */
};

static uint64_t hang_ticks(const struct session *session, const struct watched_span *span) {
    return span->start_ticks + session->triggers.list[span->trigger - 1].ticks +
           session->triggers.hang_ticks;
}

static RARE bool fire_if_hung(const struct watched_span *span, void *context) {
    const struct hang_search *search = context;
    struct session *session = session_in_slot(search->slot);
    return hang_ticks(session, span) <= search->ticks &&
           watch_fire(search->slot, session, span, NULL, 0);
}

/* False unless the same was read twice, while the writer stayed on this track and silent. */
static RARE bool peek_settled(const struct writer *writer, const struct track *track,
                              const void *address, void *bytes, size_t length) {
    char again[sizeof(struct frame)];
    return pages_peek((uintptr_t)address, bytes, length) &&
           LOAD_ACQUIRE(&writer->state) != WRITER_BUSY && LOAD(&writer->track) == track &&
           pages_peek((uintptr_t)address, again, length) && memcmp(bytes, again, length) == 0 &&
           LOAD(&writer->checked_ticks) == writer->observation.checked_ticks;
}

/* Returns when the frame is next to be looked at. */
static uint64_t judge_frame(const struct writer *writer, const struct track *track,
                            struct frame *frame, uint64_t ticks) {
    uint64_t next_ticks = UINT64_MAX;
    frame->sub[sizeof frame->sub - 1] = '\0';
    FOR_EACH_SLOT(slot, frame_recorded(frame) & sessions_running()) {
        struct session *session = session_in_slot(slot);
        struct watched_span span = {
            frame->name, frame->start_ticks + track->offset_ticks, track->fiber,
            LOAD_RELAXED(&writer->tid),
            triggers_match(&session->triggers, frame->name, frame_sub(frame))};
        uint64_t due_ticks = span.trigger ? hang_ticks(session, &span) : 0;
        if (due_ticks > writer->observation.next_hang_ticks && session->epoch <= track->epoch &&
            (due_ticks > ticks || !watch_fire(slot, session, &span, frame_sub(frame), 0))) {
            next_ticks = lesser(next_ticks, due_ticks - 1);
        }
    }
    return next_ticks;
}

static void look_at_frames(struct writer *writer, uint64_t ticks) {
    const struct track *track = LOAD(&writer->track);
    struct track copy;
    if (!peek_settled(writer, track, track, &copy, offsetof(struct track, cpu_offset_ns))) {
        return;
    }
    if (!peek_settled(writer, track, &writer->top, &copy.top, sizeof(void *))) {
        return;
    }
    uint64_t next_ticks = UINT64_MAX;
    for (size_t i = 0; i < MOST_PEEKED_FRAMES && copy.top - i > copy.frames; i++) {
        struct frame frame;
        if (!peek_settled(writer, track, copy.top - i, &frame, sizeof frame)) {
            return;
        }
        if (frame.start_ticks < copy.judged_ticks) {
            break;
        }
        if (!(frame.token & MARK_WATCHED)) {
            next_ticks = lesser(next_ticks, judge_frame(writer, &copy, &frame, ticks));
        }
    }
    writer->observation.next_hang_ticks = next_ticks;
}

RARE void hangs_look(void) {
    struct hang_search search = {.ticks = clock_file_ticks()};
    bool has_triggers = false;
    FOR_EACH_SLOT(slot, sessions_running()) {
        struct triggers *triggers = &session_in_slot(slot)->triggers;
        has_triggers |= triggers->count > 0;
        search.slot = slot;
        watch_table_scan(&triggers->open_spans, fire_if_hung, &search);
    }
    uint64_t silent_ticks = clock_ticks() - clock_ticks_in(HANG_NS);
    for (struct writer *writer = writers_newest(); has_triggers && writer; writer = writer->older) {
        uint64_t checked_ticks = writer_observed_check(writer);
        if (checked_ticks && (int64_t)(silent_ticks - checked_ticks) > 0 &&
            writer_is_in_use(writer) && writer->observation.next_hang_ticks <= search.ticks) {
            look_at_frames(writer, search.ticks);
        }
    }
}
