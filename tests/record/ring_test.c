/* Rings: what they keep when they wrap, and how they are copied. */
#include "scenario.h"

#include <errno.h>
#include <stdio.h>

static void numbered_points(void) {
    for (long i = 0; i < number_argument(0); i++) {
        ETCH_INSTANT("app", "point", "number", i);
    }
}

static void memory_only(void) {
    etch_session *session = start_ring(NULL);
    tick(WRAPPING_TICKS);
    CHECK(etch_snapshot(session, "t.etch") == 0);
    tick(10);
    stop(session);
}

static void bad_snapshot_paths(void) {
    etch_session *session = start_ring("t.etch");
    tick(10);
    CHECK(etch_snapshot(session, "t.etch") == -EBUSY);
    CHECK(etch_snapshot(session, "notes.txt") == -EEXIST);
    CHECK(etch_snapshot(session, "missing/snapshot.etch") == -ENOENT);
    CHECK(etch_snapshot(session, NULL) == -EINVAL);
    tick(10);
}

/* The arguments are how deep to nest, and whether the names are interned or one-off. */
static void deep_across_a_wrap(void) {
    etch_session *session = start_ring("t.etch");
    long depth = number_argument(0);
    report("before_ns", monotonic_ns());
    for (long level = 0; level < depth; level++) {
        char name[32];
        snprintf(name, sizeof name, "level%ld", level);
        bool is_one_off = number_argument(1);
        etch_begin(etch_intern("app", is_one_off ? NULL : name), is_one_off ? name : NULL, NULL, 0);
    }
    report("begun_ns", monotonic_ns());
    sleep_ms(5);
    tick(WRAPPING_TICKS);
    for (long level = depth; level-- > 0;) {
        ETCH_END("app", "level", level);
    }
    stop(session);
}

static void *wrap_the_ring(void *unused) {
    tick(WRAPPING_TICKS);
    return unused;
}

/* The arguments say how many points the quiet thread records. */
static void quiet_thread(void) {
    etch_session *session = start_ring("t.etch");
    numbered_points();
    run_thread(wrap_the_ring, NULL);
    stop(session);
}

static void *wrap_between_async_events(void *unused) {
    ETCH_ASYNC_END("app", "end_lost", 1);
    ETCH_ASYNC_BEGIN("app", "begin_lost", 3);
    tick(WRAPPING_TICKS);
    ETCH_ASYNC_END("app", "whole", 2);
    ETCH_ASYNC_END("app", "begin_lost", 3);
    return unused;
}

static void async_across_a_wrap(void) {
    etch_session *session = start_ring("t.etch");
    ETCH_ASYNC_BEGIN("app", "end_lost", 1);
    ETCH_ASYNC_BEGIN("app", "whole", 2);
    run_thread(wrap_between_async_events, NULL);
    stop(session);
}

static void stay_live(void) {
    ETCH_SCOPE("app", "open");
    tick(number_argument(0));
    wait_for_script();
}

SCENARIOS(SCENARIO(numbered_points), SCENARIO(memory_only), SCENARIO(bad_snapshot_paths),
          SCENARIO(deep_across_a_wrap), SCENARIO(quiet_thread), SCENARIO(async_across_a_wrap),
          SCENARIO(stay_live));
