/* Records traces of many chunks.
 *
 *     reading_subject requests COUNT   requests with a step each, under one long span
 *     reading_subject mixed COUNT      that many random steps on each of three threads
 *     reading_subject fibers COUNT     the same, with fibers that move between the threads */
#include <etch/etch.h>

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    THREAD_COUNT = 3,
    FIBER_COUNT = 4,
    ASYNC_COUNT = 8,
    MOST_DEPTH = 12
};

struct worker {
    pthread_t thread;
    unsigned seed;
    unsigned depth;
    long steps_left;
};

static etch_fiber *fibers[FIBER_COUNT];
static atomic_bool is_fiber_taken[FIBER_COUNT];
static bool is_fiber_open[FIBER_COUNT];
static atomic_int async_states[ASYNC_COUNT]; /* 0 closed, 1 changing, 2 open */
static _Atomic uint64_t latest_link;

static void toggle_async_span(unsigned id) {
    int state = atomic_exchange(&async_states[id], 1);
    if (state == 0) {
        ETCH_ASYNC_BEGIN("app", "job", id, "id", id);
        async_states[id] = 2;
    } else if (state == 2) {
        ETCH_ASYNC_END("app", "job", id);
        async_states[id] = 0;
    }
}

static void visit_fiber(unsigned index) {
    if (!fibers[index] || atomic_exchange(&is_fiber_taken[index], true)) {
        return;
    }
    etch_fiber_switch(fibers[index]);
    if (is_fiber_open[index]) {
        ETCH_END("app");
    } else {
        ETCH_BEGIN("app", "task", "index", index);
    }
    is_fiber_open[index] = !is_fiber_open[index];
    { ETCH_SCOPE("app", "on fiber"); }
    etch_fiber_switch(NULL);
    is_fiber_taken[index] = false;
}

/* These are far enough apart that a span, or its end, lies many chunks from the last. */
static void take_rare_step(struct worker *worker, unsigned choice) {
    if (choice < 3 && worker->depth < MOST_DEPTH) {
        ETCH_BEGIN("long", "phase", "step", worker->steps_left);
        worker->depth++;
    } else if (choice < 6 && worker->depth > 0) {
        ETCH_END("long", "ended", worker->steps_left);
        worker->depth--;
    } else if (choice < 10) {
        toggle_async_span((unsigned)rand_r(&worker->seed) % ASYNC_COUNT);
    } else if (choice < 20) {
        visit_fiber((unsigned)rand_r(&worker->seed) % FIBER_COUNT);
    } else if (choice == 20) {
        ETCH_SCOPE("app", "nap");
        usleep(300);
    } else if (choice == 21) {
        ETCH_ARGS("long", "late", worker->steps_left);
    }
}

static void take_step(struct worker *worker) {
    unsigned choice = (unsigned)rand_r(&worker->seed) % 2000;
    if (choice < 22) {
        take_rare_step(worker, choice);
    } else if (choice < 60) {
        ETCH_SCOPE("app", "hand over");
        ETCH_LINK_IN("app", latest_link);
        latest_link = ETCH_LINK_OUT("app");
    } else if (choice < 100) {
        ETCH_COUNTER("app", "left", worker->steps_left);
    } else if (choice < 200) {
        ETCH_INSTANT("app", "tick");
    } else if (choice < 400) {
        ETCH_BEGIN("app", "decode");
        ETCH_NEXT("app", "execute");
        ETCH_END("app");
    } else if (choice < 1000) {
        ETCH_SCOPE("app", "request", "choice", choice);
        ETCH_SCOPE("db", "query");
    } else {
        ETCH_SCOPE("app", "leaf");
    }
}

static void *work(void *argument) {
    struct worker *worker = argument;
    etch_thread_name("starting");
    { ETCH_SCOPE("app", "start"); }
    etch_thread_name(worker->seed == 0 ? "first" : "other");
    while (worker->steps_left-- > 0) {
        take_step(worker);
    }
    return NULL;
}

static void serve_requests(long count) {
    for (long i = 0; i < count; i++) {
        ETCH_SCOPE("app", "request", "id", i);
        ETCH_SCOPE("app", "step");
    }
}

int main(int argc, char **argv) {
    if (argc != 3) {
        return 2;
    }
    long count = strtol(argv[2], NULL, 10);
    ETCH_SCOPE("app", "main");
    if (strcmp(argv[1], "requests") == 0) {
        serve_requests(count);
        return 0;
    }
    for (size_t i = 0; i < FIBER_COUNT && strcmp(argv[1], "fibers") == 0; i++) {
        fibers[i] = etch_fiber_create("fiber");
    }
    struct worker workers[THREAD_COUNT];
    for (unsigned i = 0; i < THREAD_COUNT; i++) {
        workers[i] = (struct worker){.seed = i, .steps_left = count};
        pthread_create(&workers[i].thread, NULL, work, &workers[i]);
    }
    for (size_t i = 0; i < THREAD_COUNT; i++) {
        pthread_join(workers[i].thread, NULL);
    }
    return 0;
}
