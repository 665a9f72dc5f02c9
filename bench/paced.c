/* A process to watch: fills the default ring, says so, and then goes on at a steady rate until it
 * is killed.
 *
 *     bench_paced SPANS_A_MILLISECOND
 */
#include <etch/etch.h>

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum {
    FILLING_SPANS = 8000000,
    MILLISECOND_NS = 1000000,
    SECOND_NS = 1000000000,
};

static void serve(long spans) {
    ETCH_SCOPE("bench", "request", "spans", spans);
    for (long i = 1; i < spans; i++) {
        ETCH_SCOPE("bench", "step");
    }
}

int main(int argc, char **argv) {
    if (argc != 2) {
        fputs("usage: bench_paced SPANS_A_MILLISECOND\n", stderr);
        return 2;
    }
    long spans = strtol(argv[1], NULL, 10);
    serve(FILLING_SPANS);
    puts("full");
    fflush(stdout);
    struct timespec next;
    clock_gettime(CLOCK_MONOTONIC, &next);
    for (;;) {
        serve(spans);
        next.tv_nsec += MILLISECOND_NS;
        next.tv_sec += next.tv_nsec / SECOND_NS;
        next.tv_nsec %= SECOND_NS;
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &next, NULL);
    }
}
