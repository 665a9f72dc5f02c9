/* Spans that are left out for being short. The limit is 200 ms, so no quick span passes it. */
#include "scenario.h"

#include <etch/extension.h>

enum {
    LIMIT_NS = 200000000,
    SLOW_MS = 250
};

static void slow(void) {
    ETCH_SCOPE("app", "slow");
    sleep_ms(SLOW_MS);
}

static void mixed(void) {
    ETCH_SCOPE("app", "outer");
    tick(WRAPPING_TICKS);
    {
        ETCH_SCOPE("app", "with_values", "before", 1);
        ETCH_ARGS("app", "after", 2);
        sleep_ms(1);
        tick(2);
    }
    {
        ETCH_SCOPE("app", "holds_instant");
        tick(1);
        ETCH_INSTANT("app", "instant");
    }
    {
        ETCH_SCOPE("app", "holds_link");
        CHECK(ETCH_LINK_OUT("app") != 0);
    }
    for (int i = 0; i < 2; i++) { /* the second time, the file has their sites */
        ETCH_ASYNC_BEGIN("app", "async", i);
        ETCH_SCOPE("app", "holds_end");
        ETCH_ASYNC_END("app", "async", i);
    }
    ETCH_BEGIN("app", "first");
    ETCH_NEXT("app", "second");
    slow();
    ETCH_END("app");
}

static void two_sessions(void) {
    etch_session *all = start_stream("all.etch", NULL);
    etch_session *long_ones;
    CHECK(etch_start(&ETCH_OPTIONS(.path = "t.etch", .min_duration_ns = LIMIT_NS), &long_ones) ==
          0);
    mixed();
    stop(long_ones);
    stop(all);
}

static void killed_in_a_short_span(void) {
    tick(100);
    ETCH_SCOPE("app", "doomed");
    die();
}

static void by_span(void) {
    const etch_name *maybe = etch_intern("app", "maybe");
    for (int i = 0; i < 3; i++) {
        etch_begin_unless_shorter(maybe, NULL, 0, LIMIT_NS);
        CHECK(etch_depth() == 1);
        if (i == 1) {
            tick(1);
        }
        sleep_ms(i == 2 ? SLOW_MS : 0);
        etch_end(maybe, NULL, 0);
        tick(1);
    }
}

/* Each is timed from inside too, so a time base that was wound back wrongly shows. */
static void bracketed(void) {
    for (int i = 0; i < 5; i++) {
        {
            ETCH_SCOPE("app", "short");
            sleep_ms(1);
            tick(1);
        }
        long long before_ns = monotonic_ns();
        ETCH_INSTANT("app", "point", "before_ns", before_ns);
        ETCH_INSTANT("app", "after", "after_ns", monotonic_ns());
    }
}

SCENARIOS(SCENARIO(mixed), SCENARIO(two_sessions), SCENARIO(killed_in_a_short_span),
          SCENARIO(by_span), SCENARIO(bracketed));
