/* Spans with gaps between them, which is when a session reads its threads' context. It prints the
 * CPU time of all the process's threads, the library's included.
 *
 *     bench_gaps compute MICROSECONDS | sleep MICROSECONDS | idle THREADS
 *
 * The session comes from ETCH_OUTPUT. */
#include "measure.h"

#include <etch/etch.h>

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum {
    WORK_US = 2000000,
    STEPS_A_MICROSECOND = 650, /* of four cycles, at about 2.6 GHz */
    SETTLING_SECONDS = 2,
    IDLE_SECONDS = 5,
};

/* Each step waits for the one before, so a neighbour on the same core changes its speed little. */
static void compute(long microseconds) {
    uint64_t state = 1;
    for (long i = 0; i < microseconds * STEPS_A_MICROSECOND; i++) {
        state = state * state + 1;
        __asm__ volatile("" : "+r"(state));
    }
}

static void *wait_in_span(void *unused) {
    ETCH_SCOPE("bench", "wait");
    pause();
    return unused;
}

static void start_idle_threads(long count) {
    for (long i = 0; i < count; i++) {
        pthread_t thread;
        if (pthread_create(&thread, NULL, wait_in_span, NULL) != 0) {
            exit(1);
        }
    }
    sleep(SETTLING_SECONDS);
}

static void record_gaps(bool sleeps, long gap_us) {
    for (long done_us = 0; done_us < WORK_US; done_us += gap_us) {
        ETCH_SCOPE("bench", "gap");
        if (sleeps) {
            usleep((useconds_t)gap_us);
        } else {
            compute(gap_us);
        }
    }
}

static double wall_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

int main(int argc, char **argv) {
    long number = argc == 3 ? strtol(argv[2], NULL, 10) : 0;
    if (number <= 0) {
        fputs("usage: bench_gaps compute MICROSECONDS | sleep MICROSECONDS | idle THREADS\n",
              stderr);
        return 2;
    }
    bool is_idle = strcmp(argv[1], "idle") == 0;
    ETCH_INSTANT("bench", "first");
    if (is_idle) {
        start_idle_threads(number);
    }

    double start_cpu_ns = process_cpu_ns();
    double start_s = wall_seconds();
    if (is_idle) {
        sleep(IDLE_SECONDS);
    } else {
        record_gaps(strcmp(argv[1], "sleep") == 0, number);
    }
    printf("cpu_seconds %f\n", (process_cpu_ns() - start_cpu_ns) / 1e9);
    printf("seconds %f\n", wall_seconds() - start_s);
    return 0;
}
