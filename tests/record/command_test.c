/* Programs for the tests of etch record, etch attach, and the .etch reader and writer. */
#include "scenario.h"

#include <etch/gc.h>

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    FIBERS = 3,
    TURNS = 4,
    STEPS_A_TURN = 1500,
    ASYNC_IDS = 5
};

static void ticks(void) {
    tick(number_argument(0));
    ETCH_INSTANT("other", "mark");
}

static void ticks_twice(void) {
    tick(number_argument(0));
    wait_for_script();
    tick(number_argument(1));
}

static void crash(void) {
    tick(10);
    ETCH_SCOPE("app", "doomed", "key", "last words");
    die();
}

static void slow(void) {
    ETCH_SCOPE("app", "request");
    spin_ms(30);
}

static void forks(void) {
    tick(1);
    int child = fork();
    if (child == 0) {
        tick(2);
        exit(0);
    }
    wait_for_child(child);
}

static void waits(void) {
    tick(3);
    wait_for_script();
}

static void *tick_for_ever(void *unused) {
    for (;;) {
        tick(1);
        ETCH_INSTANT("other", "mark");
        sleep_ms(1);
    }
    return unused;
}

static void serves(void) {
    pthread_detach(start_thread(tick_for_ever, NULL));
    wait_for_script();
}

static void unwinds_in_two_sessions(void) {
    etch_session *sessions[] = {start_stream("a.etch", "a"), start_stream("b.etch", "b")};
    {
        ETCH_SCOPE("a", "outer");
        int depth = etch_depth();
        ETCH_BEGIN("a", "skipped");
        etch_unwind(depth);
        sleep_ms(1);
        ETCH_SCOPE("b", "after");
    }
    stop(sessions[0]);
    stop(sessions[1]);
}

static void *use_ids_again(void *unused) {
    ETCH_ASYNC_END("app", "reused", 1);
    ETCH_ASYNC_BEGIN("app", "reused", 1);
    tick(WRAPPING_TICKS);
    ETCH_ASYNC_END("app", "unique", 7);
    for (int i = 0; i < 2; i++) {
        ETCH_ASYNC_END("app", "reused", 1);
        ETCH_ASYNC_BEGIN("app", "reused", 1);
    }
    return unused;
}

/* This thread's begins stay in the ring, and the first end and begin of the other do not. */
static void reuses_ids(void) {
    ETCH_ASYNC_BEGIN("app", "reused", 1);
    ETCH_ASYNC_BEGIN("app", "unique", 7);
    run_thread(use_ids_again, NULL);
}

static struct {
    unsigned seed;
    bool unwinds;
    etch_fiber *fibers[FIBERS];
    bool is_async_open[ASYNC_IDS];
    uint64_t link;
    etch_gc *gc;
} mixture;

static unsigned choose(unsigned count) {
    return (unsigned)rand_r(&mixture.seed) % count;
}

static void add_span_event(void) {
    static char text[3000];
    memset(text, 'x', sizeof text);
    switch (choose(8)) {
    case 0:
    case 1:
        ETCH_BEGIN("a", "outer", "n", choose(100), "text",
                   etch_str(text, choose(40) ? 5 : sizeof text));
        break;
    case 2:
        ETCH_BEGIN("b", "crossing", "real", 0.25, "none", (const char *)NULL, "id",
                   etch_u128(1, 2));
        break;
    case 3:
        ETCH_NEXT("a", "next", "yes", true);
        break;
    case 4:
        ETCH_ARGS("a", "k1", 1, "k2", -2, "k3", 3U, "k4", (void *)text, "k5", 5, "k6", 6, "k7", 7,
                  "long", etch_str(text, choose(20) ? 1 : sizeof text));
        break;
    case 5:
        ETCH_END("b");
        break;
    default:
        ETCH_END("a", "result", choose(3));
    }
}

static void collect(void) {
    etch_gc_cycle cycle = etch_gc_cycle_begin(mixture.gc, "young", "alloc", 0);
    etch_gc_pause_begin(cycle);
    etch_gc_pause_end(cycle);
    etch_gc_add(cycle, ETCH_GC_FREED_BYTES, choose(1000));
    etch_gc_cycle_end(cycle);
}

static void toggle_async(unsigned id) {
    if ((mixture.is_async_open[id] = !mixture.is_async_open[id])) {
        ETCH_ASYNC_BEGIN("a", "job", id, "at_begin", id);
    } else {
        ETCH_ASYNC_END("a", "job", id, "at_end", id);
    }
}

static void add_other_event(void) {
    unsigned id = choose(ASYNC_IDS);
    switch (choose(9)) {
    case 0:
        etch_fiber_switch(id < FIBERS ? mixture.fibers[id] : NULL);
        break;
    case 1:
        toggle_async(id);
        break;
    case 2:
        mixture.link = ETCH_LINK_OUT("a");
        break;
    case 3:
        ETCH_LINK_IN("b", mixture.link);
        break;
    case 4:
        ETCH_COUNTER("a", "depth", etch_depth());
        break;
    case 5:
        ETCH_OBJECT_CREATED("a", "Shape", id);
        ETCH_OBJECT_SNAPSHOT("a", "Circle", id, "radius", id);
        ETCH_OBJECT_DELETED("a", "Shape", id);
        break;
    case 6:
        etch_unwind(etch_depth() - (mixture.unwinds && id == 0));
        break;
    case 7:
        collect();
        break;
    default:
        etch_instant(etch_intern("a", "call"), id ? "odd" : "even", NULL, 0);
    }
}

static void *take_turn(void *unused) {
    etch_thread_name("worker");
    for (int step = 0; step < STEPS_A_TURN; step++) {
        choose(2) ? add_span_event() : add_other_event();
    }
    etch_fiber_switch(NULL);
    return unused;
}

/* Every kind of event, from a seed, with spans that cross and fibers that move between threads.
 * With an odd seed, spans are unwound too. */
static void mix(void) {
    mixture.seed = (unsigned)number_argument(0);
    mixture.unwinds = mixture.seed % 2;
    mixture.gc = etch_gc_create("heap", 0);
    etch_counter_define("depth", "spans");
    for (int i = 0; i < FIBERS; i++) {
        mixture.fibers[i] = etch_fiber_create("fiber");
    }
    for (int turn = 0; turn < TURNS; turn++) {
        run_thread(take_turn, NULL);
    }
    take_turn(NULL);
    if (argument(1)) {
        die();
    }
}

static void *serve_on_thread(void *name) {
    etch_thread_name(name);
    ETCH_SCOPE("app", "threaded");
    tick(2);
    return NULL;
}

/* Each request has a thread, and a fiber that lasts until the next request's has begun. */
static void one_track_a_request(void) {
    etch_fiber *earlier = NULL;
    for (long i = 0; i < number_argument(0); i++) {
        char name[32];
        snprintf(name, sizeof name, "request %ld", i);
        run_thread(serve_on_thread, name);
        etch_fiber *fiber = etch_fiber_create(name);
        etch_fiber_switch(fiber);
        ETCH_BEGIN("app", "suspending");
        if (earlier) {
            etch_fiber_switch(earlier);
            ETCH_END("app");
        }
        etch_fiber_switch(NULL);
        etch_fiber_destroy(earlier);
        earlier = fiber;
    }
    etch_fiber_destroy(earlier);
}

SCENARIOS(SCENARIO(ticks), SCENARIO(ticks_twice), SCENARIO(crash), SCENARIO(slow), SCENARIO(forks),
          SCENARIO(waits), SCENARIO(serves), SCENARIO(reuses_ids),
          SCENARIO(unwinds_in_two_sessions), SCENARIO(mix), SCENARIO(one_track_a_request));
