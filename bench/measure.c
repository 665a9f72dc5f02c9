#include "measure.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

BURST_OF(read_counter, {
    volatile uint64_t value = counter_read();
    (void)value;
})

static int compare(const void *a, const void *b) {
    double first = *(const double *)a;
    double second = *(const double *)b;
    return (first > second) - (first < second);
}

double quantile(double *values, size_t count, double share) {
    qsort(values, count, sizeof *values, compare);
    return values[(size_t)(share * (double)(count - 1))];
}

static double ticks_of(void (*burst)(void)) {
    uint64_t start = counter_read();
    burst();
    return (double)(counter_read() - start) / BURST;
}

struct cost measure_bursts(void (*burst)(void)) {
    double reads[BURSTS];
    double turns[BURSTS];
    for (size_t i = 0; i < BURSTS; i++) {
        reads[i] = ticks_of(read_counter);
        turns[i] = ticks_of(burst);
    }
    return (struct cost){quantile(turns, BURSTS, 0.5) / quantile(reads, BURSTS, 0.5),
                         quantile(turns, BURSTS, 0) / quantile(reads, BURSTS, 0)};
}

void print_cost(const char *name, struct cost cost) {
    printf("%s %.4f\n%s_best %.4f\n", name, cost.median, name, cost.best);
}

double measure_read_ticks(void) {
    double reads[BURSTS];
    for (size_t i = 0; i < BURSTS; i++) {
        reads[i] = ticks_of(read_counter);
    }
    return quantile(reads, BURSTS, 0.5);
}

static double clock_ns(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

double measure_read_ns(void) {
    double start_ns = clock_ns(CLOCK_MONOTONIC);
    uint64_t start = counter_read();
    double ticks = measure_read_ticks();
    return ticks * (clock_ns(CLOCK_MONOTONIC) - start_ns) / (double)(counter_read() - start);
}

double process_cpu_ns(void) {
    return clock_ns(CLOCK_PROCESS_CPUTIME_ID);
}
