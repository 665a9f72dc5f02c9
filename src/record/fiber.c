/* Fibers: tracks that move between threads.
 *
 * A switch is recorded at once only where it matters to a session: if the fiber has a span open
 * there, or the session saw the last fiber run. Otherwise it waits for the fiber's next event. */
#include "record/clock.h"
#include "record/emit.h"
#include "record/numbering.h"

#include <etch/etch.h>

#include <errno.h>
#include <stdlib.h>

struct etch_fiber {
    struct track track;
};

static uint64_t last_fiber_number;

etch_fiber *etch_fiber_create(const char *name) {
    int saved_errno = errno;
    etch_fiber *fiber = calloc(1, sizeof *fiber);
    if (fiber) {
        track_init(&fiber->track, numbering_next(&last_fiber_number));
        put_text(fiber->track.name, sizeof fiber->track.name, name);
    }
    errno = saved_errno;
    return fiber;
}

static void switch_track(struct writer *writer, struct track *next) {
    if (writer->cpu_sessions) {
        int64_t thread_ns = clock_thread_cpu_ns();
        writer->track->cpu_offset_ns += thread_ns;
        next->cpu_offset_ns -= thread_ns;
    }
    writer->track = next;
    if (next != &writer->own) {
        writer->order = greater(writer->order, next->order) + 1;
        next->order = writer->order;
    }
    unsigned were_on_fiber = 0;
    FOR_EACH_LANE(lane, writer, writer->sessions) {
        if (lane->is_on_fiber) {
            were_on_fiber |= 1U << lane->slot;
            lane->declared_fiber = LANE_NO_TRACK;
        }
    }
    if (next->epoch != writer->epoch) {
        emit_catch_up(writer);
    }
    uint64_t ticks = writer->sessions ? clock_ticks() : 0;
    FOR_EACH_LANE(lane, writer, writer->sessions) {
        if (next != &writer->own && track_is_known_to(next, lane->slot)) {
            lane_reserve(lane, writer, next, 0, ticks);
        } else if (were_on_fiber >> lane->slot & 1) {
            lane_reserve(lane, writer, &writer->own, 0, ticks);
        }
    }
}

void etch_fiber_switch(etch_fiber *fiber) {
    int saved_errno = errno;
    struct writer *writer = writer_enter();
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
    struct writer *writer = writer_enter();
    if (writer) {
        struct track *running = writer->track;
        if (track != running && track->top != track->frames) {
            switch_track(writer, track);
        }
        if (writer->track == track) {
            emit_unwind(writer, 0);
            switch_track(writer, running == track ? &writer->own : running);
        }
        writer_leave(writer);
    }
    track_release(track);
    free(fiber);
    errno = saved_errno;
}
