/* A forked child goes on with each session, in a file of its own. */
#include "scenario.h"

#include <stdlib.h>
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

static void call_control_and_be_slow(void) {
    CHECK(etch_category_define("app", "", "") == 0);
    be_slow();
}

static void slow_child(void) {
    in_child(number_argument(0) ? call_control_and_be_slow : be_slow);
}

SCENARIOS(SCENARIO(inside_a_span), SCENARIO(silent_child), SCENARIO(like_a_daemon),
          SCENARIO(several_sessions), SCENARIO(child_outlives_parent), SCENARIO(with_fork_handlers),
          SCENARIO(slow_child));
