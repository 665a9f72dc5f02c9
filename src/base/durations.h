/* A bag of durations with exact percentiles, at four bytes each. A zeroed bag is empty. */
#ifndef ETCH_BASE_DURATIONS_H
#define ETCH_BASE_DURATIONS_H

#include "base/vector.h"

#include <stdint.h>

struct durations {
    VECTOR(uint32_t) short_ns;
    VECTOR(int64_t) long_ns; /* those that 32 bits cannot hold */
};

/* All UNKNOWN for an empty bag. Percentiles are by nearest rank. */
struct distribution {
    int64_t min_ns;
    int64_t p50_ns;
    int64_t p90_ns;
    int64_t p99_ns;
    int64_t max_ns;
};

/* Durations from low_ns up to, but not including, high_ns. */
struct histogram_bucket {
    int64_t low_ns;
    int64_t high_ns;
    uint64_t count;
};

/* Buckets on the scale 1, 2, 5, 10, 20, from the first that is used to the last. */
struct histogram {
    struct histogram_bucket buckets[60];
    size_t count;
};

static inline void durations_add(struct durations *durations, int64_t ns) {
    if (ns <= UINT32_MAX) {
        VECTOR_PUSH(&durations->short_ns, (uint32_t)ns);
    } else {
        VECTOR_PUSH(&durations->long_ns, ns);
    }
}

static inline size_t durations_count(const struct durations *durations) {
    return durations->short_ns.count + durations->long_ns.count;
}

void durations_merge(struct durations *durations, const struct durations *other);
/* May reorder the bag. */
struct distribution durations_distribution(struct durations *durations);
void durations_histogram(const struct durations *durations, struct histogram *histogram);
void durations_free(struct durations *durations);

#endif
