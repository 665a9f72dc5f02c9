#include "analyze/open_spans.h"

#include "base/sort.h"
#include "model/types/args.h"

enum {
    LEAST_DEADLOCK_NS = 200000000
};

void open_spans_add_span(struct open_spans *open, const struct span *span) {
    if (span->duration_ns == UNKNOWN && span->flags & SPAN_OPEN_AT_END) {
        struct open_span kept = {
            .track = span->track,
            .thread = span->async ? span->async->begin_thread : span->track,
            .category = span->category,
            .name = span->name,
            .start_ns = span->start_ns,
            .args = args_copy(span->args, &open->args),
        };
        VECTOR_PUSH(&open->spans, kept);
    }
}

void open_spans_add_state(struct open_spans *open, const struct thread_state *state) {
    if (state->flags & STATE_ONGOING && state->activity != THREAD_RUNNING) {
        VECTOR_EXTEND(&open->waits, (size_t)state->thread + 1);
        open->waits.items[state->thread] = *state;
    }
}

static bool span_before(const void *a, const void *b, const void *context) {
    (void)context;
    return ((const struct open_span *)a)->age_ns > ((const struct open_span *)b)->age_ns;
}

static void locate_spans(struct open_spans *open, const struct catalog *catalog) {
    struct map index = catalog_index_locations(catalog);
    for (size_t i = 0; i < open->spans.count; i++) {
        struct open_span *span = &open->spans.items[i];
        uint32_t place = map_get(&index, span->category, span->name);
        if (place != MAP_ABSENT) {
            span->file = catalog->locations.items[place].file;
            span->line = catalog->locations.items[place].line;
        }
    }
    map_free(&index);
}

/* Threads are looked at one after another, so brief waits can seem to form a circle. */
static track_id lasting_holder(const struct open_spans *open, track_id thread) {
    const struct thread_state *wait = open_spans_wait(open, thread);
    return wait && wait->end_ns - wait->start_ns >= LEAST_DEADLOCK_NS ? wait->holder : NONE;
}

static void find_deadlocks(struct open_spans *open) {
    /* One more than the thread from which each was first reached. */
    track_id *reached_from = memory_allocate(open->waits.count, sizeof *reached_from);
    for (track_id first = 0; first < open->waits.count; first++) {
        track_id thread = first;
        while (thread < open->waits.count && !reached_from[thread]) {
            reached_from[thread] = first + 1;
            thread = lasting_holder(open, thread);
        }
        if (thread < open->waits.count && reached_from[thread] == first + 1) {
            VECTOR_PUSH(&open->deadlocks, thread);
        }
    }
    memory_free(reached_from);
}

void open_spans_finish(struct open_spans *open, const struct catalog *catalog) {
    /* Spans close from the innermost out. Taking them backwards puts parents first among equals. */
    struct open_span *closed = open->spans.items;
    size_t count = open->spans.count;
    open->spans.items = NULL;
    open->spans.count = open->spans.capacity = 0;
    while (count-- > 0) {
        struct open_span span = closed[count];
        if (!catalog_track(catalog, span.track)->exited &&
            !track_stopped_early(catalog, span.track)) {
            span.age_ns = track_last_alive_ns(catalog, span.track) - span.start_ns;
            VECTOR_PUSH(&open->spans, span);
        }
    }
    memory_free(closed);
    VECTOR_SORT(&open->spans, span_before, NULL);
    locate_spans(open, catalog);
    find_deadlocks(open);
}

const struct thread_state *open_spans_wait(const struct open_spans *open, track_id thread) {
    bool waits = thread < open->waits.count && open->waits.items[thread].flags & STATE_ONGOING;
    return waits ? &open->waits.items[thread] : NULL;
}

void open_spans_free(struct open_spans *open) {
    VECTOR_FREE(&open->spans);
    VECTOR_FREE(&open->waits);
    VECTOR_FREE(&open->deadlocks);
    arena_free(&open->args);
}
