#include "record/event/check.h"

#include "record/event/usage.h"
#include "record/event/watch.h"
#include "record/os/clock.h"
#include "record/os/thread.h"

enum {
    NAME_REFRESH_TICKS = 1 << 26,
    /* After a shorter gap, the machine has not been suspended. */
    SUSPEND_LEAST_TICKS = 1 << 22,
};

RARE void writer_rename(struct writer *writer, const char *name) {
    char system_name[THREAD_NAME_BYTES];
    if (!name) {
        thread_own_name(system_name);
        name = system_name;
    }
    if (strcmp(name, writer->own.name) != 0) {
        put_text(writer->own.name, sizeof writer->own.name, name);
        FOR_EACH_SLOT(slot, writer->sessions) {
            writer_forget_track(writer, slot, &writer->own);
        }
    }
}

static RARE void follow_clock(struct writer *writer, uint64_t offset_ticks) {
    uint64_t shift = writer->offset_ticks - offset_ticks;
    for (unsigned slot = 0; slot < SESSION_SLOTS; slot++) {
        writer->channels[slot].base_ticks += shift;
    }
    writer->usage.record.ticks = 0;
    writer->offset_ticks = offset_ticks;
}

bool writer_check(struct writer *writer, uint64_t ticks) {
    uint64_t gap_ticks = ticks - writer->checked_ticks;
    STORE_RELAXED(&writer->checked_ticks, ticks);
    if (gap_ticks >= SUSPEND_LEAST_TICKS) {
        clock_notice_jump();
    }
    uint64_t offset_ticks = clock_offset_ticks();
    if (UNLIKELY(writer->offset_ticks != offset_ticks)) {
        follow_clock(writer, offset_ticks);
    }
    struct track *tracks[] = {&writer->own, writer->track};
    for (size_t i = 0; i < 2; i++) {
        if (UNLIKELY(tracks[i]->offset_ticks != offset_ticks)) {
            track_follow_clock(tracks[i], offset_ticks);
        }
    }
    if (ticks - writer->named_ticks > NAME_REFRESH_TICKS && !writer->has_given_name) {
        writer->named_ticks = ticks;
        writer_rename(writer, NULL);
    }
    if (writer->trigger_sessions) {
        watch_new_frames(writer, writer->track, ticks);
    }
    return usage_read_if_due(writer, ticks, gap_ticks);
}
