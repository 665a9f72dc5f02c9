#include "record/api/thread.h"

#include "record/event/check.h"
#include "record/event/declare.h"
#include "record/event/deliver.h"
#include "record/event/full.h"
#include "record/event/watch.h"
#include "record/os/clock.h"

static bool has_recorded(const struct channel *channel) {
    return channel->sequence.current.block && !channel->sequence.is_parked;
}

RARE void etch_thread_name(const char *name) {
    int saved_errno = errno;
    struct writer *writer = writer_enter_caught_up();
    if (writer) {
        writer->has_given_name = name != NULL;
        writer_rename(writer, name);
        FOR_EACH_SLOT(slot, writer->sessions) {
            if (has_recorded(&writer->channels[slot])) {
                uint64_t ticks = clock_ticks();
                writer_check(writer, ticks);
                channel_make_room(writer, slot, writer->track, 0, ticks);
            }
        }
        writer_leave(writer);
    }
    errno = saved_errno;
}

/* A handler that interrupts an event gets a depth that unwinds nothing. */
int etch_depth(void) {
    if (!writer_of_thread()) {
        return 0;
    }
    int saved_errno = errno;
    struct writer *writer = writer_enter_caught_up();
    int depth = writer ? track_tell_depth(writer->track) : -1;
    if (writer) {
        writer_leave(writer);
    }
    errno = saved_errno;
    return depth;
}

void etch_unwind(int depth) {
    if (depth < 0 || !writer_of_thread()) {
        return;
    }
    int saved_errno = errno;
    writer_recover_from_jump();
    struct writer *writer = writer_enter_caught_up();
    if (writer) {
        spans_unwind(writer, track_close_gaps(writer->track, (size_t)depth));
        writer_leave(writer);
    }
    errno = saved_errno;
}

/* The spans that it leaves open are incomplete, but they have not hung. */
static void stop_watching(struct writer *writer) {
    for (struct frame *frame = writer->own.top; frame > writer->own.frames; frame--) {
        if (frame->token & MARK_WATCHED) {
            watch_frame_end(writer, frame, frame_recorded(frame), 0);
        }
    }
}

static void record_exit(struct writer *writer, unsigned slot) {
    struct channel *channel = &writer->channels[slot];
    uint64_t ticks = clock_ticks();
    writer_check(writer, ticks);
    char *out = channel_make_room(writer, slot, &writer->own, LONG_HEAD_BYTES, ticks);
    if (out) {
        uint32_t elapsed = (uint32_t)(ticks - channel->base_ticks);
        chunk_commit_until(channel->block, put_long_head(out, RECORD_THREAD_EXIT, elapsed, 0, 0));
        channel_keep_all(channel);
    }
    sequence_park(&channel->sequence, ticks + writer->offset_ticks);
}

RARE void thread_on_exit(void *unused) {
    (void)unused;
    int saved_errno = errno;
    writer_recover_from_jump();
    struct writer *writer = writer_enter_caught_up();
    if (writer) {
        STORE_RELAXED(&writer->track, &writer->own);
        if (!writer->has_given_name) {
            writer_rename(writer, NULL);
        }
        FOR_EACH_SLOT(slot, writer->sessions) {
            if (has_recorded(&writer->channels[slot])) {
                record_exit(writer, slot);
            }
        }
        stop_watching(writer);
        writer_leave(writer);
        writer_announce_exit(writer);
    }
    errno = saved_errno;
}
