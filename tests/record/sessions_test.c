/* Several sessions at once, and spans that are open while they start, stop or switch. */
#include "scenario.h"

#include <errno.h>
#include <stdio.h>

static void eight_sessions(void) {
    etch_session *sessions[8];
    char text[32];
    for (int i = 0; i < 8; i++) {
        char filter[32];
        snprintf(text, sizeof text, "%d.etch", i);
        snprintf(filter, sizeof filter, "app,c%d", i);
        sessions[i] = start_stream(text, filter);
    }
    CHECK(etch_start(&ETCH_OPTIONS(.path = "ninth.etch"), NULL) == -EBUSY);
    ETCH_BEGIN("app", "all");
    for (int i = 0; i < 8; i++) {
        snprintf(text, sizeof text, "c%d", i);
        etch_begin(etch_intern(text, text), NULL, NULL, 0);
    }
    for (int i = 0; i < 8; i++) {
        snprintf(text, sizeof text, "c%d", i);
        etch_end(etch_intern(text, NULL), NULL, 0);
    }
    ETCH_END("app");
    stop(sessions[3]);
    stop(start_ring(NULL));
}

static void bad_options(void) {
    struct {
        etch_options known;
        uint64_t future;
    } newer = {{.size = sizeof newer, .mode = ETCH_RING}, 1};
    CHECK(etch_start(&newer.known, NULL) == -E2BIG);
    newer.future = 0;
    CHECK(etch_start(&newer.known, NULL) == 0);
    CHECK(etch_start(NULL, NULL) == -EINVAL);
    CHECK(etch_start(&(etch_options){.path = "t.etch"}, NULL) == -EINVAL);
    CHECK(etch_start(&ETCH_OPTIONS(.mode = ETCH_STREAM), NULL) == -EINVAL);
    CHECK(etch_start(&ETCH_OPTIONS(.path = "t.etch", .mode = 2), NULL) == -EINVAL);
    CHECK(etch_start(&ETCH_OPTIONS(.mode = ETCH_RING, .max_bytes = 1000), NULL) == -EINVAL);
    CHECK(etch_start(&ETCH_OPTIONS(.path = "t.etch", .trigger = "50ms"), NULL) == -EINVAL);
    CHECK(etch_start(&ETCH_OPTIONS(.path = "missing/t.etch"), NULL) == -ENOENT);
    CHECK(etch_start(&ETCH_OPTIONS(.path = "."), NULL) == -EISDIR);
}

static void stale_handle(void) {
    etch_session *stopped = start_ring(NULL);
    stop(stopped);
    start_stream("t.etch", NULL);
    CHECK(etch_stop(stopped) == -EINVAL && etch_stop(NULL) == -EINVAL);
    CHECK(etch_set_categories(stopped, "-*") == -EINVAL);
    CHECK(etch_snapshot(stopped, "snapshot.etch") == -EINVAL);
    ETCH_INSTANT("app", "heard");
}

/* Spans of all three sorts, which the next function ends. */
static uint64_t begin_spans(void) {
    ETCH_ASYNC_BEGIN("app", "async", 1);
    uint64_t scope = etch_scope_begin(etch_intern("app", "scope"), NULL, NULL, 0);
    ETCH_BEGIN("app", "by_hand");
    return scope;
}

static void end_spans(uint64_t scope) {
    ETCH_END("app");
    etch_scope_end(scope);
    ETCH_ASYNC_END("app", "async", 1);
}

static void restart(void) {
    etch_session *first = start_stream("first.etch", NULL);
    uint64_t scope = begin_spans();
    stop(first);
    start_stream("second.etch", NULL);
    end_spans(scope);
    end_spans(begin_spans());
}

static void late_session(void) {
    start_stream("first.etch", NULL);
    uint64_t scope = begin_spans();
    start_stream("second.etch", NULL);
    ETCH_NEXT("app", "next");
    end_spans(scope);
}

/* The ends of the first spans and the begins of the second go unheard. */
static void off_and_on(void) {
    etch_session *session = start_stream("switched.etch", NULL);
    if (number_argument(0)) {
        start_stream("steady.etch", NULL);
    }
    ETCH_SCOPE("io", "around");
    uint64_t scope = begin_spans();
    CHECK(etch_set_categories(session, "io") == 0);
    end_spans(scope);
    scope = begin_spans();
    CHECK(etch_set_categories(session, "io,app") == 0);
    end_spans(scope);
}

static void other_category_switched(void) {
    etch_session *session = start_stream("t.etch", NULL);
    ETCH_INSTANT("io", "before");
    uint64_t scope = begin_spans();
    CHECK(etch_set_categories(session, "app") == 0);
    stop(start_ring(NULL));
    end_spans(scope);
}

static long address_space_kib(void) {
    long total = 0;
    char line[512];
    FILE *maps = fopen("/proc/self/maps", "r");
    CHECK(maps);
    while (fgets(line, sizeof line, maps)) {
        unsigned long start;
        unsigned long end;
        total += sscanf(line, "%lx-%lx ", &start, &end) == 2 ? (long)((end - start) >> 10) : 0;
    }
    fclose(maps);
    return total;
}

static void start_and_stop(long count) {
    for (long i = 0; i < count; i++) {
        etch_options options =
            ETCH_OPTIONS(.path = i % 2 ? "t.etch" : NULL, .categories = "app",
                         .mode = i % 2 ? ETCH_STREAM : ETCH_RING, .max_bytes = 1 << 20);
        etch_session *session;
        CHECK(etch_start(&options, &session) == 0);
        CHECK(etch_start(&ETCH_OPTIONS(.path = "missing/t.etch"), NULL) == -ENOENT);
        CHECK(etch_set_categories(session, "*") == 0);
        ETCH_BEGIN("app", "left_open");
        tick(10);
        CHECK(i % 50 != 0 || etch_snapshot(session, "snapshot.etch") == 0);
        stop(session);
    }
}

/* All of the library's memory is mapped pages, so a leak of it shows as address space. */
static void no_leaks(void) {
    start_and_stop(100);
    int descriptors = count_descriptors();
    long kib = address_space_kib();
    start_and_stop(number_argument(0));
    CHECK(count_descriptors() == descriptors);
    report("grown_kib", address_space_kib() - kib);
}

SCENARIOS(SCENARIO(eight_sessions), SCENARIO(bad_options), SCENARIO(stale_handle),
          SCENARIO(restart), SCENARIO(late_session), SCENARIO(off_and_on),
          SCENARIO(other_category_switched), SCENARIO(no_leaks));
