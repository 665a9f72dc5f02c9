#include "base/durations.h"

#include "base/sort.h"
#include "base/units.h"

#include <string.h>

enum {
    RANK_COUNT = 5,
    DIGIT_BITS = 11,
    DIGITS = 1 << DIGIT_BITS,
    LEAST_FOR_COUNTING = 128
};

static bool short_before(const void *a, const void *b, const void *context) {
    (void)context;
    return *(const uint32_t *)a < *(const uint32_t *)b;
}

static bool long_before(const void *a, const void *b, const void *context) {
    (void)context;
    return *(const int64_t *)a < *(const int64_t *)b;
}

/* The search for the value of one rank, a digit at a time from the top. */
struct search {
    size_t rank; /* among the values that start with the prefix */
    uint64_t prefix;
};

static void choose_digit(struct search *search, const size_t *counts) {
    size_t digit = 0;
    for (; search->rank >= counts[digit]; digit++) {
        search->rank -= counts[digit];
    }
    search->prefix = search->prefix << DIGIT_BITS | digit;
}

static void count_digits(const struct durations *durations, uint64_t prefix, int shift,
                         size_t *counts) {
    memset(counts, 0, DIGITS * sizeof *counts);
    for (size_t i = 0; i < durations->short_ns.count; i++) {
        uint64_t top = durations->short_ns.items[i] >> shift;
        if (top >> DIGIT_BITS == prefix) {
            counts[top % DIGITS]++;
        }
    }
}

/* Finds the short durations of these ascending ranks by counting, in linear time and no space. */
static void select_by_counting(const struct durations *durations, const size_t *ranks,
                               size_t rank_count, int64_t *values) {
    uint32_t least = UINT32_MAX;
    uint32_t most = 0;
    for (size_t i = 0; i < durations->short_ns.count; i++) {
        uint32_t ns = durations->short_ns.items[i];
        least = ns < least ? ns : least;
        most = ns > most ? ns : most;
    }
    struct search searches[RANK_COUNT];
    for (size_t i = 0; i < rank_count; i++) {
        searches[i] = (struct search){ranks[i], 0};
    }
    int top_shift = (31 - __builtin_clz(most | 1)) / DIGIT_BITS * DIGIT_BITS;
    for (int shift = top_shift; shift >= 0; shift -= DIGIT_BITS) {
        size_t counts[DIGITS];
        uint64_t counted_prefix = UINT64_MAX;
        for (size_t i = 0; i < rank_count; i++) {
            if (ranks[i] == 0 || ranks[i] + 1 == durations->short_ns.count) {
                values[i] = ranks[i] == 0 ? least : most;
                continue;
            }
            if (searches[i].prefix != counted_prefix) {
                counted_prefix = searches[i].prefix;
                count_digits(durations, counted_prefix, shift, counts);
            }
            choose_digit(&searches[i], counts);
            values[i] = (int64_t)searches[i].prefix;
        }
    }
}

struct distribution durations_distribution(struct durations *durations) {
    static const size_t percents[RANK_COUNT] = {0, 50, 90, 99, 100};
    size_t count = durations_count(durations);
    if (count == 0) {
        return (struct distribution){UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN};
    }
    size_t short_count = durations->short_ns.count;
    bool counts = short_count >= LEAST_FOR_COUNTING;
    if (!counts) {
        VECTOR_SORT(&durations->short_ns, short_before, NULL);
    }
    VECTOR_SORT(&durations->long_ns, long_before, NULL);

    size_t ranks[RANK_COUNT];
    int64_t values[RANK_COUNT];
    size_t short_ranks = 0;
    for (size_t i = 0; i < RANK_COUNT; i++) {
        ranks[i] = i == 0 ? 0 : (count * percents[i] + 99) / 100 - 1;
        if (ranks[i] < short_count) {
            values[i] = durations->short_ns.items[ranks[i]];
            short_ranks++;
        } else {
            values[i] = durations->long_ns.items[ranks[i] - short_count];
        }
    }
    if (counts) {
        select_by_counting(durations, ranks, short_ranks, values);
    }
    return (struct distribution){values[0], values[1], values[2], values[3], values[4]};
}

static void count_in_bucket(struct histogram *histogram, int64_t ns) {
    struct histogram_bucket *bucket = histogram->buckets;
    while (ns >= bucket->high_ns && bucket->high_ns != INT64_MAX) {
        bucket++;
    }
    bucket->count++;
}

void durations_histogram(const struct durations *durations, struct histogram *histogram) {
    static const int64_t steps[] = {1, 2, 5};
    *histogram = (struct histogram){0};
    int64_t low_ns = 0;
    for (int64_t decade = 1; low_ns < INT64_MAX / 2; decade *= decade < INT64_MAX / 10 ? 10 : 1) {
        for (size_t i = 0; i < COUNT_OF(steps); i++) {
            int64_t high_ns = decade * steps[i];
            histogram->buckets[histogram->count++] = (struct histogram_bucket){low_ns, high_ns, 0};
            low_ns = high_ns;
        }
    }
    histogram->buckets[histogram->count++] = (struct histogram_bucket){low_ns, INT64_MAX, 0};

    for (size_t i = 0; i < durations->short_ns.count; i++) {
        count_in_bucket(histogram, durations->short_ns.items[i]);
    }
    for (size_t i = 0; i < durations->long_ns.count; i++) {
        count_in_bucket(histogram, durations->long_ns.items[i]);
    }

    while (histogram->count > 0 && histogram->buckets[histogram->count - 1].count == 0) {
        histogram->count--;
    }
    size_t first = 0;
    while (first < histogram->count && histogram->buckets[first].count == 0) {
        first++;
    }
    histogram->count -= first;
    memmove(histogram->buckets, histogram->buckets + first,
            histogram->count * sizeof *histogram->buckets);
}

void durations_merge(struct durations *durations, const struct durations *other) {
    VECTOR_APPEND(&durations->short_ns, other->short_ns.items, other->short_ns.count);
    VECTOR_APPEND(&durations->long_ns, other->long_ns.items, other->long_ns.count);
}

void durations_free(struct durations *durations) {
    VECTOR_FREE(&durations->short_ns);
    VECTOR_FREE(&durations->long_ns);
}
