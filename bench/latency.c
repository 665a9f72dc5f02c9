/* Single spans: the slowest of many, and those that find the caches cold.
 *
 * Each is timed beside an empty stretch of code, which shows what the machine itself adds.
 * The session comes from ETCH_OUTPUT. */
#include "measure.h"

#include <etch/etch.h>

#include <stdio.h>
#include <stdlib.h>

enum {
    CALLS = 4000000,
    COLD_CALLS = 200,
    EVICTED_BYTES = 96 << 20,
    LINE_BYTES = 64
};

static __attribute__((noinline)) double time_span(void) {
    uint64_t start = counter_read_in_order();
    { ETCH_SCOPE("bench", "span"); }
    return (double)(counter_read_in_order() - start);
}

static __attribute__((noinline)) double time_nothing(void) {
    uint64_t start = counter_read_in_order();
    return (double)(counter_read_in_order() - start);
}

static void evict_caches(volatile char *bytes) {
    for (size_t i = 0; i < EVICTED_BYTES; i += LINE_BYTES) {
        bytes[i]++;
    }
}

int main(void) {
    static double spans[CALLS];
    static double empties[CALLS];
    static char evicted[EVICTED_BYTES];
    double read_ticks = measure_read_ticks();
    printf("read_ns %.3f\nfirst %.2f\n", measure_read_ns(), time_span() / read_ticks);

    for (size_t i = 0; i < CALLS; i++) {
        spans[i] = time_span();
        empties[i] = time_nothing();
    }
    double overhead = quantile(empties, CALLS, 0.5);
    printf("p999 %.2f\n", (quantile(spans, CALLS, 0.999) - overhead) / read_ticks);
    printf("worst %.2f\n", (quantile(spans, CALLS, 1) - overhead) / read_ticks);
    printf("worst_empty %.2f\n", (quantile(empties, CALLS, 1) - overhead) / read_ticks);

    for (size_t i = 0; i < COLD_CALLS; i++) {
        evict_caches(evicted);
        spans[i] = time_span();
    }
    printf("cold %.2f\n", (quantile(spans, COLD_CALLS, 0.5) - overhead) / read_ticks);
    printf("events %d\n", 1 + CALLS + COLD_CALLS);
    return 0;
}
