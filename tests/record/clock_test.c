/* Wall time and CPU time. */
#include "scenario.h"

/* Each point lies between two readings of the system's clock. */
static void bracketed_points(void) {
    for (int i = 0; i < 5; i++) {
        sleep_ms(i ? number_argument(0) : 0);
        ETCH_BEGIN("app", "point", "before_ns", monotonic_ns());
        ETCH_END("app", "after_ns", monotonic_ns());
    }
    if (number_argument(1)) {
        die();
    }
}

static void cpu_time(void) {
    ETCH_BEGIN("app", "busy");
    spin_ms(20);
    ETCH_NEXT("app", "asleep");
    sleep_ms(50);
    ETCH_END("app");
    ETCH_SCOPE("io", "unmeasured");
}

static void cpu_time_in_one_session(void) {
    CHECK(etch_start(&ETCH_OPTIONS(.path = "with.etch", .cpu_time = "*"), NULL) == 0);
    start_stream("without.etch", NULL);
    cpu_time();
}

static void *hand_over(void *fiber) {
    ETCH_ASYNC_BEGIN("app", "handed_over", 2);
    etch_fiber_switch(fiber);
    ETCH_BEGIN("app", "on_fiber");
    etch_fiber_switch(NULL);
    return NULL;
}

/* The script steps the clock back at the sample. */
static void around_a_step(void) {
    etch_fiber *fiber = etch_fiber_create("fiber");
    tick(1);
    ETCH_ASYNC_BEGIN("app", "async_across", 1);
    ETCH_BEGIN("app", "across");
    ETCH_COUNTER("app", "step", 1);
    ETCH_END("app");
    ETCH_ASYNC_END("app", "async_across", 1);
    run_thread(hand_over, fiber);
    ETCH_ASYNC_END("app", "handed_over", 2);
    etch_fiber_switch(fiber);
    ETCH_END("app");
    etch_fiber_destroy(fiber);
    tick(1);
}

SCENARIOS(SCENARIO(bracketed_points), SCENARIO(cpu_time), SCENARIO(cpu_time_in_one_session),
          SCENARIO(around_a_step));
