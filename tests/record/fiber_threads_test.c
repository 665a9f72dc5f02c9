/* Fibers. A switch is only a call here: the library does not care whose stack it is made on. */
#include "scenario.h"

#include <semaphore.h>

static void own_stacks(void) {
    etch_fiber *first = etch_fiber_create("first");
    etch_fiber *second = etch_fiber_create("second");
    ETCH_SCOPE("app", "scheduler");
    etch_fiber_switch(first);
    CHECK(etch_depth() == 0);
    ETCH_BEGIN("app", "a");
    etch_fiber_switch(second);
    ETCH_BEGIN("app", "b");
    etch_fiber_switch(first);
    ETCH_END("app", "ended", "a");
    etch_fiber_switch(second);
    ETCH_END("app", "ended", "b");
    etch_fiber_switch(NULL);
    etch_fiber_destroy(first);
    etch_fiber_destroy(second);
}

static void destroyed_with_open_spans(void) {
    etch_fiber *suspended = etch_fiber_create("suspended");
    etch_fiber *running = etch_fiber_create("running");
    etch_fiber_switch(suspended);
    ETCH_BEGIN("app", "a");
    etch_fiber_switch(running);
    ETCH_BEGIN("app", "b");
    etch_fiber_destroy(suspended);
    etch_fiber_destroy(running);
    ETCH_END("app");
    ETCH_INSTANT("app", "on_thread");
}

enum {
    TURNS = 1000
};

static etch_fiber *traveller;
static sem_t turn_of[2];

/* Each turn ends the span that the other thread began, and begins one. */
static void *take_turns(void *side_pointer) {
    long side = (long)side_pointer;
    for (long turn = side; turn < TURNS; turn += 2) {
        sem_wait(&turn_of[side]);
        etch_fiber_switch(traveller);
        ETCH_END("app", "ended", turn - 1);
        ETCH_BEGIN("app", "leg", "begun", turn);
        etch_fiber_switch(NULL);
        tick(number_argument(0));
        sem_post(&turn_of[!side]);
    }
    return NULL;
}

static void across_threads(void) {
    traveller = etch_fiber_create("traveller");
    etch_fiber_switch(traveller);
    uint64_t journey = etch_scope_begin(etch_intern("io", "journey"), NULL, NULL, 0);
    etch_fiber_switch(NULL);
    sem_init(&turn_of[0], 0, 1);
    sem_init(&turn_of[1], 0, 0);
    pthread_t other = start_thread(take_turns, (void *)1);
    take_turns((void *)0);
    join_thread(other);
    etch_fiber_switch(traveller);
    ETCH_END("app", "ended", TURNS - 1);
    etch_scope_end(journey);
    etch_fiber_destroy(traveller);
}

static void suspended_across_a_wrap(void) {
    etch_fiber *fiber = etch_fiber_create("sleeper");
    etch_fiber_switch(fiber);
    ETCH_BEGIN("app", "waiting");
    etch_fiber_switch(NULL);
    report("begun_ns", monotonic_ns());
    sleep_ms(5);
    tick(WRAPPING_TICKS);
    etch_fiber_switch(fiber);
    ETCH_END("app");
    etch_fiber_destroy(fiber);
}

static void *visit(void *fiber) {
    etch_fiber_switch(fiber);
    ETCH_INSTANT("app", "visit");
    etch_fiber_switch(NULL);
    return NULL;
}

/* A new name makes the lane declare its track again, and it must still record the switch. */
static void renamed_before_a_switch(void) {
    etch_fiber *fiber = etch_fiber_create("guest");
    etch_session *session = start_stream("t.etch", "app");
    start_stream("other.etch", "io");
    etch_fiber_switch(fiber);
    ETCH_INSTANT("app", "visit");
    CHECK(pthread_setname_np(pthread_self(), "renamed") == 0);
    sleep_ms(100);
    ETCH_INSTANT("io", "notices_the_name");
    etch_fiber_switch(NULL);
    run_thread(visit, fiber);
    sleep_ms(5);
    ETCH_INSTANT("app", "later");
    stop(session);
    etch_fiber_destroy(fiber);
}

static void suspended_across_a_switch(void) {
    etch_session *session = start_stream("t.etch", NULL);
    etch_fiber *fiber = etch_fiber_create("sleeper");
    etch_fiber_switch(fiber);
    ETCH_BEGIN("io", "unaffected");
    ETCH_BEGIN("app", "switched");
    etch_fiber_switch(NULL);
    CHECK(etch_set_categories(session, "io") == 0);
    tick(1);
    CHECK(etch_set_categories(session, "*") == 0);
    tick(1);
    etch_fiber_switch(fiber);
    ETCH_END("app");
    ETCH_END("io");
    etch_fiber_destroy(fiber);
}

static void *resume_and_end(void *fiber) {
    etch_fiber_switch(fiber);
    spin_ms(10);
    ETCH_END("app");
    etch_fiber_switch(NULL);
    return NULL;
}

static void cpu_time(void) {
    etch_fiber *fiber = etch_fiber_create("worker");
    etch_fiber_switch(fiber);
    ETCH_BEGIN("app", "work");
    spin_ms(10);
    etch_fiber_switch(NULL);
    spin_ms(60);
    run_thread(resume_and_end, fiber);
    etch_fiber_destroy(fiber);
}

SCENARIOS(SCENARIO(own_stacks), SCENARIO(destroyed_with_open_spans), SCENARIO(across_threads),
          SCENARIO(suspended_across_a_wrap), SCENARIO(suspended_across_a_switch),
          SCENARIO(renamed_before_a_switch), SCENARIO(cpu_time));
