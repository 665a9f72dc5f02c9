/* Many threads, and control calls that race with them. */
#include "scenario.h"

#include <stdatomic.h>
#include <stdio.h>

enum {
    WRITER_COUNT = 3
};

static void *tick_once(void *unused) {
    tick(1);
    return unused;
}

static void short_lived_threads(void) {
    for (long i = 0; i < number_argument(0); i += 2) {
        pthread_t first = start_thread(tick_once, NULL);
        run_thread(tick_once, NULL);
        join_thread(first);
    }
}

static pthread_barrier_t barrier;

static void *mark_and_idle(void *unused) {
    ETCH_INSTANT("app", "idle");
    pthread_barrier_wait(&barrier);
    pthread_barrier_wait(&barrier);
    return unused;
}

static void idle_threads(void) {
    static pthread_t threads[1000];
    static char text[4000];
    pthread_barrier_init(&barrier, NULL, 1001);
    for (int i = 0; i < 1000; i++) {
        threads[i] = start_thread(mark_and_idle, NULL);
    }
    pthread_barrier_wait(&barrier);
    for (long i = 0; i < number_argument(0); i++) {
        ETCH_INSTANT("app", "tick", "text", etch_str(text, sizeof text));
    }
    pthread_barrier_wait(&barrier);
    for (int i = 0; i < 1000; i++) {
        join_thread(threads[i]);
    }
}

static atomic_bool must_end;
static pthread_t writers[WRITER_COUNT];

static void start_writers(void *(*write)(void *)) {
    for (long i = 0; i < WRITER_COUNT; i++) {
        writers[i] = start_thread(write, (void *)i);
    }
}

static void end_writers(void) {
    must_end = true;
    for (int i = 0; i < WRITER_COUNT; i++) {
        join_thread(writers[i]);
    }
}

static void *write_numbers(void *writer) {
    for (long number = 0; !atomic_load_explicit(&must_end, memory_order_relaxed); number++) {
        ETCH_BEGIN("app", "span", "writer", (long)writer, "number", number);
        ETCH_END("app", "ended", number);
    }
    return NULL;
}

static void stop_races_with_writers(void) {
    start_writers(write_numbers);
    for (long i = 0; i < 100; i++) {
        char path[32];
        snprintf(path, sizeof path, "%ld.etch", i % number_argument(0));
        etch_session *session = start_ring(path);
        sleep_ms(i % 2);
        stop(session);
    }
    end_writers();
}

static void snapshots_race_with_writers(void) {
    etch_session *session = start_ring(NULL);
    start_writers(write_numbers);
    for (long i = 0; i < number_argument(0); i++) {
        char path[32];
        snprintf(path, sizeof path, "%ld.etch", i);
        sleep_ms(10);
        CHECK(etch_snapshot(session, path) == 0);
    }
    end_writers();
}

/* Each thread is likely to meet each name while another is still adding it. */
static void *use_new_names(void *unused) {
    pthread_barrier_wait(&barrier);
    for (long i = 0; i < number_argument(0); i++) {
        char text[32];
        snprintf(text, sizeof text, "%ld", i);
        etch_instant(etch_intern(text, text), NULL, NULL, 0);
    }
    return unused;
}

static void first_uses_race(void) {
    pthread_barrier_init(&barrier, NULL, WRITER_COUNT);
    start_writers(use_new_names);
    end_writers();
}

static void *use_unwanted_categories(void *writer) {
    for (int i = 0; i < 3000; i++) {
        char category[32];
        snprintf(category, sizeof category, "unwanted %ld %d", (long)writer, i);
        const etch_name *name = etch_intern(category, "unwanted");
        for (int use = 0; use < 20; use++) {
            tick(use == 0);
            etch_instant(name, NULL, NULL, 0);
        }
    }
    must_end = true;
    return NULL;
}

static void first_uses_race_with_starts(void) {
    start_stream("t.etch", "app");
    start_writers(use_unwanted_categories);
    while (!must_end) {
        stop(start_ring(NULL));
    }
    end_writers();
}

SCENARIOS(SCENARIO(short_lived_threads), SCENARIO(idle_threads), SCENARIO(stop_races_with_writers),
          SCENARIO(snapshots_race_with_writers), SCENARIO(first_uses_race),
          SCENARIO(first_uses_race_with_starts));
