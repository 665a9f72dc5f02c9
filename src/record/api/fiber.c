/* Fibers: tracks that move between threads.
 *
 * A switch is recorded at once only where it matters to a session: if the fiber has a span open
 * there, or the session saw the last fiber run. Otherwise it waits for the fiber's next event. */
#include "record/event/check.h"
#include "record/event/declare.h"
#include "record/event/deliver.h"
#include "record/event/full.h"
#include "record/event/watch.h"
#include "record/os/clock.h"
#include "record/os/numbering.h"

#include <stdlib.h>

struct etch_fiber {
    struct track track;
};

etch_fiber *etch_fiber_create(const char *name) {
    int saved_errno = errno;
    etch_fiber *fiber = malloc(sizeof *fiber);
    if (fiber) {
        track_init(&fiber->track, numbering_next_fiber());
        put_text(fiber->track.name, sizeof fiber->track.name, name);
    }
    errno = saved_errno;
    return fiber;
}

static void announce_switch(struct writer *writer, unsigned were_on_fiber) {
    struct track *next = writer->track;
    unsigned on_fiber = 0;
    FOR_EACH_SLOT(slot, next == &writer->own ? 0 : writer->sessions) {
        on_fiber |= (unsigned)track_is_known_to(next, slot) << slot;
    }
    if (on_fiber | were_on_fiber) {
        uint64_t ticks = clock_ticks();
        writer_check(writer, ticks);
        FOR_EACH_SLOT(slot, on_fiber | were_on_fiber) {
            channel_make_room(writer, slot, on_fiber >> slot & 1 ? next : &writer->own, 0, ticks);
        }
    }
}

static OUT_OF_LINE void switch_track(struct writer *writer, struct track *next) {
    if (writer->cpu_sessions) {
        int64_t thread_ns = clock_thread_cpu_ns();
        writer->track->cpu_offset_ns += thread_ns;
        next->cpu_offset_ns -= thread_ns;
    }
    if (writer->trigger_sessions) {
        watch_new_frames(writer, writer->track, clock_ticks());
    }
    if (UNLIKELY(next->offset_ticks != writer->offset_ticks)) {
        track_follow_clock(next, writer->offset_ticks);
    }
    STORE_RELAXED(&writer->track, next);
    if (next != &writer->own) {
        writer->order = greater(writer->order, next->order) + 1;
        next->order = writer->order;
    }
    unsigned were_on_fiber = 0;
    FOR_EACH_SLOT(slot, writer->sessions) {
        if (writer->channels[slot].is_on_fiber) {
            were_on_fiber |= 1U << slot;
            writer->channels[slot].declared_fiber = CHANNEL_NO_TRACK;
        }
    }
    if (next->epoch != writer->epoch && next->top == next->frames && next->epoch == 0) {
        next->epoch = writer->epoch; /* a new fiber has nothing to catch up on */
    } else if (next->epoch != writer->epoch) {
        spans_catch_up(writer);
    }
    announce_switch(writer, were_on_fiber);
}

void etch_fiber_switch(etch_fiber *fiber) {
    int saved_errno = errno;
    struct writer *writer = writer_enter_caught_up();
    if (writer) {
        struct track *next = fiber ? &fiber->track : &writer->own;
        if (next != writer->track) {
            switch_track(writer, next);
        }
        writer_leave(writer);
    }
    errno = saved_errno;
}

void etch_fiber_destroy(etch_fiber *fiber) {
    if (!fiber) {
        return;
    }
    int saved_errno = errno;
    struct track *track = &fiber->track;
    struct writer *writer = writer_enter_caught_up();
    if (writer) {
        struct track *running = writer->track;
        if (track != running && track->top != track->frames) {
            switch_track(writer, track);
        }
        if (writer->track == track) {
            spans_unwind(writer, 0);
            switch_track(writer, running == track ? &writer->own : running);
        }
        writer_leave(writer);
    }
    track_release(track);
    free(fiber);
    errno = saved_errno;
}
