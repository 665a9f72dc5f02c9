/* A bag of durations with exact percentiles, kept in four bytes each at most. A zeroed bag is
 * empty.
 *
 * A large bag only counts how often each small value occurs. Most spans of a huge trace are that
 * short, so its bags hardly grow. */
#ifndef ETCH_BASE_DURATIONS_H
#define ETCH_BASE_DURATIONS_H

#include "base/json_writer.h"
#include "base/vector.h"

#include <stdint.h>

struct durations {
    uint64_t count;
    uint64_t *counts;          /* by value, for those below counted_below_ns */
    uint64_t counted_below_ns; /* 0 until the bag is large */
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

/* The part of durations_add() for a value that is not counted. */
void durations_list(struct durations *durations, int64_t ns);

/* `ns` must not be negative. */
static inline void durations_add(struct durations *durations, int64_t ns) {
    durations->count++;
    if ((uint64_t)ns < durations->counted_below_ns) {
        durations->counts[ns]++;
    } else {
        durations_list(durations, ns);
    }
}

static inline size_t durations_count(const struct durations *durations) {
    return durations->count;
}

void durations_merge(struct durations *durations, const struct durations *other);
/* The values that sorting would put at these ascending ranks, each below the bag's count. May
 * reorder the bag. */
void durations_at_ranks(struct durations *durations, const size_t *ranks, size_t rank_count,
                        int64_t *values);
/* How many are greater than `border_ns`, and their sum. */
size_t durations_count_above(const struct durations *durations, int64_t border_ns,
                             long double *total_ns);
/* May reorder the bag. */
struct distribution durations_distribution(struct durations *durations);
void durations_histogram(const struct durations *durations, struct histogram *histogram);
void durations_free(struct durations *durations);

static inline int64_t durations_at_rank(struct durations *durations, size_t rank) {
    int64_t ns;
    durations_at_ranks(durations, &rank, 1, &ns);
    return ns;
}

/* The members p50_ns, p90_ns, p99_ns and max_ns. */
void distribution_write_percentiles(const struct distribution *distribution,
                                    struct json_writer *json);

#endif
