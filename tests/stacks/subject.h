/* What the recorded programs share. They count CPU time, so a busy machine changes no result. */
#ifndef ETCH_TESTS_STACKS_SUBJECT_H
#define ETCH_TESTS_STACKS_SUBJECT_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define NOT_INLINED __attribute__((noinline))
#define INLINED static inline __attribute__((always_inline, no_instrument_function))
/* Put after a last call, so that it does not become a jump. */
#define KEEP_FRAME() __asm__ volatile("")

#define REQUIRE(condition)                                                  \
    do {                                                                    \
        if (!(condition)) {                                                 \
            fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, #condition); \
            exit(1);                                                        \
        }                                                                   \
    } while (0)

struct scenario {
    const char *name;
    void (*run)(void);
};

INLINED long cpu_us(void) {
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return time.tv_sec * 1000000 + time.tv_nsec / 1000;
}

INLINED void burn_us(long us) {
    for (long end = cpu_us() + us; cpu_us() < end;) {
        for (int i = 0; i < 100000; i++) {
            __asm__ volatile("");
        }
    }
}

/* The list ends with a NULL name. */
INLINED int run_scenario(const struct scenario *scenarios, const char *name) {
    for (; name && scenarios->name; scenarios++) {
        if (strcmp(scenarios->name, name) == 0) {
            scenarios->run();
            return 0;
        }
    }
    return 2;
}

#endif
