/* Event loops of several shapes. usage: auto_subject SCENARIO */
#include "subject.h"

#include <etch/etch.h>

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    PASSES = 20,
    SLOW_PASS = 7,
    STALL_US = 200000,
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static sigjmp_buf escape;

NOT_INLINED void rehash(void) {
    burn_us(STALL_US);
}

/* PASSES passes end, and the one after the last wait does not. */
static void run_epoll_loop(void (*slow_pass)(void)) {
    int epoll = epoll_create1(0);
    struct epoll_event event;
    for (int pass = 0; pass <= PASSES; pass++) {
        REQUIRE(epoll_wait(epoll, &event, 1, 1) == 0);
        if (pass == SLOW_PASS) {
            slow_pass();
        }
    }
}

static void compute_in_pass(void) {
    run_epoll_loop(rehash);
}

static void poll_for_reply(void) {
    poll(NULL, 0, STALL_US / 1000);
}

static void poll_in_pass(void) {
    run_epoll_loop(poll_for_reply);
}

static void *take_lock(void *unused) {
    pthread_mutex_lock(&lock);
    pthread_mutex_unlock(&lock);
    return unused;
}

/* The lock's word is 2 once another thread waits for it. */
static void make_long_calls(void) {
    pthread_t thread;
    pthread_mutex_lock(&lock);
    REQUIRE(pthread_create(&thread, NULL, take_lock, NULL) == 0);
    while (__atomic_load_n(&lock.__data.__lock, __ATOMIC_RELAXED) != 2) {
        sched_yield();
    }
    usleep(STALL_US);
    pthread_mutex_unlock(&lock);
    pthread_join(thread, NULL);
}

static void make_short_calls(void) {
    char byte;
    for (int i = 0; i < 2000; i++) {
        REQUIRE(read(-1, &byte, 1) == -1 && errno == EBADF);
        take_lock(NULL);
    }
    struct stat status;
    umask(0);
    REQUIRE(fstat(open("made", O_CREAT | O_WRONLY, 0641), &status) == 0);
    REQUIRE((status.st_mode & 0777) == 0641);
}

static void jump_out(int number) {
    siglongjmp(escape, number);
}

static void leave_sleep_by_longjmp(void) {
    if (sigsetjmp(escape, true) == 0) {
        signal(SIGALRM, jump_out);
        ualarm(20000, 0);
        sleep(100);
    }
}

static void jump_in_pass(void) {
    run_epoll_loop(leave_sleep_by_longjmp);
}

/* The program's own spans lie around the loop, and around a wait for a reply. */
static void select_among_spans(void) {
    ETCH_SCOPE("app", "serve");
    for (int pass = 0; pass <= PASSES; pass++) {
        select(0, NULL, NULL, NULL, &(struct timeval){0});
        ETCH_SCOPE("app", "request");
        poll(NULL, 0, 0);
    }
}

static void wrap_each_wait_in_a_span(void) {
    for (int pass = 0; pass < PASSES; pass++) {
        ETCH_SCOPE("app", "idle");
        poll(NULL, 0, 0);
    }
}

int main(int argc, char **argv) {
    static const struct scenario scenarios[] = {
        {"compute", compute_in_pass},
        {"inner_poll", poll_in_pass},
        {"long_calls", make_long_calls},
        {"short_calls", make_short_calls},
        {"longjmp", jump_in_pass},
        {"spans", select_among_spans},
        {"wrapped", wrap_each_wait_in_a_span},
        {NULL, NULL},
    };
    return run_scenario(scenarios, argv[argc > 0]);
}
