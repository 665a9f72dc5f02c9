/* Where traces go, and what is left of one when its process dies. */
#include "scenario.h"

#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

/* The argument names the one event. */
static void mark(void) {
    etch_instant(etch_intern("app", argument(0)), NULL, NULL, 0);
    report("pid", getpid());
}

static void mark_and_die(void) {
    mark();
    die();
}

static void stay_live(void) {
    ETCH_INSTANT("app", "live");
    wait_for_script();
}

static void same_path_thrice(void) {
    for (int i = 0; i < 3; i++) {
        start_stream("t.etch", NULL);
    }
    mark();
}

/* The argument is a signal's number, or 0 for _exit. */
static void end_abruptly(void) {
    int signal_number = (int)number_argument(0);
    ETCH_SCOPE("app", "open");
    tick(WRAPPING_TICKS);
    ETCH_INSTANT("app", "last_words");
    if (signal_number != 0) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        signal(signal_number, SIG_DFL);
        raise(signal_number);
    }
    _exit(0);
}

static void signals_are_the_hosts(void) {
    struct sigaction before[32] = {0};
    struct sigaction after = {0};
    for (int number = 1; number < 32; number++) {
        sigaction(number, NULL, &before[number]);
    }
    etch_session *session = start_stream("t.etch", NULL);
    CHECK(etch_control_start() == 0);
    tick(1);
    for (int number = 1; number < 32; number++) {
        CHECK(sigaction(number, NULL, &after) != 0 ||
              after.sa_handler == before[number].sa_handler);
    }
    /* It would kill the process if a thread of the library's took it. */
    sigset_t wanted;
    int taken = 0;
    sigemptyset(&wanted);
    sigaddset(&wanted, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &wanted, NULL);
    kill(getpid(), SIGTERM);
    sleep_ms(20);
    CHECK(sigwait(&wanted, &taken) == 0 && taken == SIGTERM);
    stop(session);
}

SCENARIOS(SCENARIO(mark), SCENARIO(mark_and_die), SCENARIO(stay_live), SCENARIO(same_path_thrice),
          SCENARIO(end_abruptly), SCENARIO(signals_are_the_hosts));
