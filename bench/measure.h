/* Timing against the unit of every figure: one read of the processor's counter. */
#ifndef ETCH_BENCH_MEASURE_H
#define ETCH_BENCH_MEASURE_H

#include <stddef.h>
#include <stdint.h>

enum {
    BURST = 10000,
    BURSTS = 400
};

/* Defines a function that runs the statements BURST times. They may use `i`. */
#define BURST_OF(name, ...)                    \
    static void name(void) {                   \
        for (int i = 0; i < BURST; i++) {      \
            __VA_ARGS__;                       \
            __asm__ volatile("" ::: "memory"); \
        }                                      \
    }

static inline uint64_t counter_read(void) {
#if defined(__x86_64__)
    return __builtin_ia32_rdtsc();
#else
    uint64_t value;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(value));
    return value;
#endif
}

/* After all that came before, and before all that follows: for timing a single call. */
static inline uint64_t counter_read_in_order(void) {
#if defined(__x86_64__)
    __asm__ volatile("lfence" ::: "memory");
    uint64_t value = counter_read();
    __asm__ volatile("lfence" ::: "memory");
#else
    __asm__ volatile("isb" ::: "memory");
    uint64_t value = counter_read();
    __asm__ volatile("isb" ::: "memory");
#endif
    return value;
}

/* Of one turn of a burst, in reads of the counter. */
struct cost {
    double median;
    double best;
};

/* Runs BURSTS bursts with no rest, each after a burst of reads of the counter. */
struct cost measure_bursts(void (*burst)(void));
void print_cost(const char *name, struct cost cost);

/* Of one read of the counter: the median of some bursts. */
double measure_read_ticks(void);
double measure_read_ns(void);
/* Of all the process's threads, in the kernel too. */
double process_cpu_ns(void);
/* Sorts the values. */
double quantile(double *values, size_t count, double share);

#endif
