/* Slow spans that set off snapshots. The script gives the trigger. */
#include "scenario.h"

#include <etch/gc.h>

#include <unistd.h>

enum {
    SLOW_MS = 30
};

static void slow_request(void) {
    ETCH_SCOPE("app", "request");
    sleep_ms(SLOW_MS);
}

static void wait_for_file(const char *path) {
    for (int waited_ms = 0; !file_exists(path); waited_ms++) {
        CHECK(waited_ms < 60000);
        sleep_ms(1);
    }
}

static void aftermath(void) {
    ETCH_INSTANT("app", "before");
    slow_request();
    ETCH_INSTANT("app", "just_after");
    wait_for_file("t.trigger-1.etch");
    ETCH_INSTANT("app", "too_late");
}

static void other_spans(void) {
    ETCH_SCOPE("app", "requests");
    tick(1);
    sleep_ms(SLOW_MS);
}

static void rate_limit(void) {
    slow_request();
    wait_for_file("t.trigger-1.etch");
    slow_request();
    slow_request();
    sleep_ms(1100);
    slow_request();
}

static void by_hand(void) {
    for (int i = 0; i < 2; i++) {
        ETCH_BEGIN("app", "parse");
        sleep_ms(i * SLOW_MS);
        ETCH_NEXT("app", "run");
        ETCH_END("app");
    }
}

static void sub_name(void) {
    etch_begin(etch_intern("app", "call"), "main", NULL, 0);
    sleep_ms(SLOW_MS);
    ETCH_END("app");
}

static void *end_request(void *unused) {
    ETCH_ASYNC_END("app", "request", 7);
    return unused;
}

static void async_span(void) {
    ETCH_ASYNC_BEGIN("app", "request", 7);
    sleep_ms(SLOW_MS);
    ETCH_ASYNC_BEGIN("app", "request", 8);
    run_thread(end_request, NULL);
}

static void gc_pause(void) {
    etch_gc *gc = etch_gc_create("heap", 0);
    etch_gc_cycle cycle = etch_gc_cycle_begin(gc, "full", "test", 0);
    etch_gc_pause_begin(cycle);
    sleep_ms(SLOW_MS);
    etch_gc_pause_end(cycle);
    etch_gc_cycle_end(cycle);
    etch_gc_destroy(gc);
}

static void request_of(long ms) {
    ETCH_SCOPE("app", "request");
    sleep_ms(ms);
}

static void request_of_ms(void) {
    request_of(number_argument(0));
}

static void much_worse(void) {
    slow_request();
    wait_for_file("t.trigger-1.etch");
    request_of(700);
}

static void slow_between_ticks(void) {
    tick(1000);
    slow_request();
    wait_for_file("t.trigger-1.etch");
    tick(WRAPPING_TICKS);
}

static void crowded_async(void) {
    enum {
        CROWD = 30000
    };
    for (int i = 0; i < CROWD; i++) {
        ETCH_ASYNC_BEGIN("app", "request", i);
    }
    for (int i = 1; i < CROWD; i++) {
        ETCH_ASYNC_END("app", "request", i);
    }
    sleep_ms(1100);
    ETCH_ASYNC_END("app", "request", 0);
}

/* The first time round gets the site into the file, so the second begins with no check. */
static void hung_scope(void) {
    for (int i = 0; i < 2; i++) {
        ETCH_SCOPE("app", "request");
        if (i == 1) {
            wait_for_file("t.trigger-1.etch");
            _exit(0);
        }
    }
}

static void hung_busy_scope(void) {
    ETCH_BEGIN("app", "request");
    while (!file_exists("t.trigger-1.etch")) {
        tick(1);
        sleep_ms(1);
    }
}

static void hung_fiber(void) {
    static etch_fiber *volatile fiber; /* never destroyed, and so kept in reach */
    fiber = etch_fiber_create("worker");
    etch_fiber_switch(fiber);
    ETCH_BEGIN("app", "request");
    etch_fiber_switch(NULL);
    wait_for_file("t.trigger-1.etch");
}

static void hung_async(void) {
    ETCH_ASYNC_BEGIN("app", "request", 1);
    wait_for_file("t.trigger-1.etch");
}

static void *begin_request(void *unused) {
    ETCH_BEGIN("app", "request");
    sleep_ms(1);
    tick(1);
    return unused;
}

static void left_behind(void) {
    run_thread(begin_request, NULL);
    sleep_ms(1800);
}

SCENARIOS(SCENARIO(request_of_ms), SCENARIO(much_worse), SCENARIO(slow_between_ticks),
          SCENARIO(crowded_async), SCENARIO(hung_scope), SCENARIO(hung_busy_scope),
          SCENARIO(hung_fiber), SCENARIO(hung_async), SCENARIO(left_behind), SCENARIO(slow_request),
          SCENARIO(aftermath), SCENARIO(other_spans), SCENARIO(rate_limit), SCENARIO(by_hand),
          SCENARIO(sub_name), SCENARIO(async_span), SCENARIO(gc_pause));
