/* Spans that a longjmp skips, and events in signal handlers. */
#include "scenario.h"

#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/time.h>

static sigjmp_buf target;

static void fail_inside_spans(void) {
    ETCH_SCOPE("app", "skipped_scope");
    ETCH_BEGIN("app", "skipped_by_hand");
    siglongjmp(target, 1);
}

static void scope_closes_skipped(void) {
    {
        ETCH_SCOPE("app", "outer");
        if (!sigsetjmp(target, 1)) {
            fail_inside_spans();
        }
    }
    ETCH_END("app");
    ETCH_INSTANT("app", "after");
}

static void unwind_by_hand(void) {
    CHECK(etch_depth() == 0);
    ETCH_BEGIN("app", "outer");
    int depth = etch_depth();
    CHECK(depth == 1);
    if (!sigsetjmp(target, 1)) {
        fail_inside_spans();
    }
    CHECK(etch_depth() == 3);
    etch_unwind(depth + 5);
    etch_unwind(depth);
    CHECK(etch_depth() == depth);
    ETCH_INSTANT("app", "after");
    ETCH_END("app");
}

static void unwind_after_filter_change(void) {
    etch_session *session = start_stream("t.etch", NULL);
    ETCH_BEGIN("io", "switched_off");
    ETCH_BEGIN("app", "outer");
    int depth = etch_depth();
    CHECK(etch_set_categories(session, "app") == 0);
    if (!sigsetjmp(target, 1)) {
        fail_inside_spans();
    }
    etch_unwind(depth);
    CHECK(etch_depth() == depth);
    ETCH_END("app");
    etch_unwind(0);
    CHECK(etch_depth() == 0);
}

static void unwind_in_a_later_session(void) {
    etch_session *first = start_ring(NULL);
    ETCH_BEGIN("app", "outer");
    ETCH_BEGIN("app", "inner");
    int depth = etch_depth();
    stop(first);
    start_stream("t.etch", NULL);
    if (!sigsetjmp(target, 1)) {
        fail_inside_spans();
    }
    etch_unwind(depth);
    ETCH_END("app");
    ETCH_END("app");
}

static void never_ended(void) {
    ETCH_SCOPE("app", "outer");
    for (long i = number_argument(0); i > 0; i--) {
        ETCH_BEGIN("leak", "leaked");
    }
    ETCH_END("leak");
}

static volatile sig_atomic_t handled;

static void record_in_handler(int signal_number) {
    ETCH_SCOPE("app", "handler", "signal", signal_number);
    handled++;
}

static void jump_from_handler(int signal_number) {
    (void)signal_number;
    siglongjmp(target, 1);
}

static void handle(int signal_number, void (*handler)(int)) {
    struct sigaction action = {.sa_handler = handler};
    CHECK(sigaction(signal_number, &action, NULL) == 0);
}

static void set_alarm(long first_us, long interval_us) {
    CHECK(setitimer(ITIMER_REAL, &(struct itimerval){{0, interval_us}, {0, first_us}}, NULL) == 0);
}

static void signals_during_events(void) {
    long ticks = 0;
    handle(SIGALRM, record_in_handler);
    set_alarm(200, 200);
    for (; handled < 300; ticks += 100) {
        tick(100);
    }
    set_alarm(0, 0);
    handle(SIGALRM, SIG_IGN);
    report("emitted", ticks + handled);
}

/* The fault comes while the library is reading the string, so always inside the event. */
static void jump_out_of_an_event(void) {
    const char *unreadable = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    handle(SIGSEGV, jump_from_handler);
    {
        ETCH_SCOPE("app", "outer");
        int depth = etch_depth();
        if (!sigsetjmp(target, 1)) {
            ETCH_INSTANT("app", "faulted", "text", etch_str(unreadable, 3));
        }
        ETCH_INSTANT("app", "meanwhile");
        if (number_argument(0)) {
            etch_unwind(depth);
            ETCH_INSTANT("app", "unwound");
        }
    }
    ETCH_INSTANT("app", "after");
}

static void jump_at_random_moments(void) {
    static char text[500];
    etch_session *session = start_ring("t.etch");
    handle(SIGALRM, jump_from_handler);
    ETCH_BEGIN("app", "outer");
    int depth = etch_depth();
    for (volatile int jump = 0; jump < 4000; jump++) {
        if (!sigsetjmp(target, 1)) {
            set_alarm(20 + jump % 50, 0);
            for (;;) {
                ETCH_SCOPE("app", "tick", "text", etch_str(text, sizeof text));
            }
        }
        etch_unwind(depth);
    }
    tick(WRAPPING_TICKS);
    ETCH_END("app");
    stop(session);
}

SCENARIOS(SCENARIO(scope_closes_skipped), SCENARIO(unwind_by_hand),
          SCENARIO(unwind_after_filter_change), SCENARIO(unwind_in_a_later_session),
          SCENARIO(never_ended), SCENARIO(signals_during_events), SCENARIO(jump_out_of_an_event),
          SCENARIO(jump_at_random_moments));
