/* A forked child goes on with each session, in a file of its own. */
#include "scenario.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static void in_child(void (*run)(void)) {
    pid_t child = fork();
    if (child == 0) {
        run();
        exit(0);
    }
    wait_for_child(child);
    report("child", child);
}

static void mark_child(void) {
    ETCH_END("app");
    ETCH_SCOPE("app", "child");
    tick(1000);
}

static void inside_a_span(void) {
    ETCH_BEGIN("app", "parent");
    tick(10);
    in_child(mark_child);
    tick(10);
    ETCH_END("app");
}

static void do_nothing(void) {
}

static void silent_child(void) {
    tick(1);
    in_child(do_nothing);
    tick(1);
}

static void move_and_mark(void) {
    CHECK(chdir("/") == 0);
    close_all_descriptors();
    mark_child();
}

static void fork_again(void) {
    pid_t grandchild = fork();
    if (grandchild == 0) {
        move_and_mark();
        _exit(0);
    }
    wait_for_child(grandchild);
}

static void like_a_daemon(void) {
    in_child(fork_again);
}

static etch_session *ring_in_memory;

static void mark_and_snapshot(void) {
    mark_child();
    CHECK(etch_snapshot(ring_in_memory, "child.etch") == 0);
}

static void several_sessions(void) {
    start_stream("app.etch", "app");
    start_stream("io.etch", "io");
    ring_in_memory = start_ring(NULL);
    ETCH_INSTANT("app", "parent");
    pid_t child = fork();
    if (child == 0) {
        mark_and_snapshot();
        _exit(0);
    }
    wait_for_child(child);
    report("child", child);
    CHECK(etch_snapshot(ring_in_memory, "parent.etch") == 0);
}

static void child_outlives_parent(void) {
    tick(1);
    if (fork() == 0) {
        wait_for_script();
        _exit(0);
    }
    die();
}

static void mark_handler(void) {
    ETCH_INSTANT("app", "handler");
}

static void with_fork_handlers(void) {
    pthread_atfork(mark_handler, mark_handler, mark_handler);
    in_child(do_nothing);
}

static void be_slow(void) {
    ETCH_SCOPE("app", "request");
    sleep_ms(20);
}

static void slow_child(void) {
    in_child(be_slow);
}

enum {
    DEEP_SPANS = 20, /* enough that a thread's open spans get pages of their own */
    HOST_PAGES = 64
};

static atomic_bool must_stop_churning;

static void *nest_deeply(void *unused) {
    for (int i = 0; i < DEEP_SPANS; i++) {
        ETCH_BEGIN("app", "tick");
    }
    etch_unwind(0);
    return unused;
}

static void *churn(void *unused) {
    while (!must_stop_churning) {
        run_thread(nest_deeply, NULL);
    }
    return unused;
}

/* The pages take the place of any that the library has just freed. */
static void keep_pages_across_first_event(void) {
    volatile char *pages[HOST_PAGES];
    for (size_t i = 0; i < HOST_PAGES; i++) {
        pages[i] = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        *pages[i] = 'h';
    }
    tick(1);
    for (size_t i = 0; i < HOST_PAGES; i++) {
        CHECK(*pages[i] == 'h');
    }
    _exit(0);
}

static void among_new_threads(void) {
    start_ring(NULL);
    pthread_t thread = start_thread(churn, NULL);
    for (long i = 0; i < number_argument(0); i++) {
        in_child(keep_pages_across_first_event);
    }
    must_stop_churning = true;
    join_thread(thread);
}

SCENARIOS(SCENARIO(inside_a_span), SCENARIO(silent_child), SCENARIO(like_a_daemon),
          SCENARIO(several_sessions), SCENARIO(child_outlives_parent), SCENARIO(with_fork_handlers),
          SCENARIO(slow_child), SCENARIO(among_new_threads));
