/* A machine that is suspended: the processor's counter runs on, and CLOCK_MONOTONIC does not. Here
 * a child stops this process, and takes the time that passes meanwhile off its clock. */
#include "scenario.h"

#include <signal.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum {
    SUSPEND_MS = 1000,
    SECOND_NS = 1000000000
};

static volatile long long *suspended_ns;

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int clock_gettime(clockid_t clock, struct timespec *now) {
    int result = (int)syscall(SYS_clock_gettime, clock, now);
    if (clock == CLOCK_MONOTONIC && suspended_ns) {
        long long ns = now->tv_sec * (long long)SECOND_NS + now->tv_nsec - *suspended_ns;
        *now = (struct timespec){ns / SECOND_NS, ns % SECOND_NS};
    }
    return result;
}

static void suspend(void) {
    pid_t parent = getpid();
    pid_t child = fork();
    if (child == 0) {
        kill(parent, SIGSTOP);
        sleep_ms(SUSPEND_MS);
        *suspended_ns = SUSPEND_MS * 900000LL;
        kill(parent, SIGCONT);
        _exit(0);
    }
    wait_for_child(child);
}

static void point(void) {
    ETCH_BEGIN("app", "point", "before_ns", monotonic_ns());
    ETCH_END("app", "after_ns", monotonic_ns());
}

static void across_a_suspend(void) {
    suspended_ns = mmap(NULL, 8, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    etch_session *session = start_stream("t.etch", NULL);
    point();
    {
        ETCH_SCOPE("app", "across", "before_ns", monotonic_ns());
        suspend();
        ETCH_ARGS("app", "after_ns", monotonic_ns());
    }
    point();
    stop(session);
}

SCENARIOS(SCENARIO(across_a_suspend));
