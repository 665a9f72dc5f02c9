#include "base/durations.h"

#include "base/sort.h"
#include "base/units.h"

#include <string.h>

enum {
    RANK_COUNT = 5,
    DIGIT_BITS = 11,
    DIGITS = 1 << DIGIT_BITS,
    LEAST_FOR_RADIX = 512,
    COUNTED_VALUES = 1 << 15,
    LARGE_BAG = 1 << 16, /* a list this long takes as much room as the counts do */
};

static void start_counting(struct durations *durations) {
    durations->counts = memory_allocate(COUNTED_VALUES, sizeof *durations->counts);
    durations->counted_below_ns = COUNTED_VALUES;
    size_t kept = 0;
    for (size_t i = 0; i < durations->short_ns.count; i++) {
        uint32_t ns = durations->short_ns.items[i];
        if (ns < COUNTED_VALUES) {
            durations->counts[ns]++;
        } else {
            durations->short_ns.items[kept++] = ns;
        }
    }
    durations->short_ns.count = kept;
}

void durations_list(struct durations *durations, int64_t ns) {
    if (ns > UINT32_MAX) {
        VECTOR_PUSH(&durations->long_ns, ns);
        return;
    }
    VECTOR_PUSH(&durations->short_ns, (uint32_t)ns);
    if (!durations->counts && durations->short_ns.count >= LARGE_BAG) {
        start_counting(durations);
    }
}

static bool short_before(const void *a, const void *b, const void *context) {
    (void)context;
    return *(const uint32_t *)a < *(const uint32_t *)b;
}

static bool long_before(const void *a, const void *b, const void *context) {
    (void)context;
    return *(const int64_t *)a < *(const int64_t *)b;
}

/* Sorts the short durations by radix, which for millions is many times faster than comparing. */
static void sort_short(struct durations *durations) {
    uint32_t *values = durations->short_ns.items;
    size_t count = durations->short_ns.count;
    uint32_t used_bits = 0;
    bool is_sorted = true;
    for (size_t i = 0; i < count; i++) {
        used_bits |= values[i];
        is_sorted &= i == 0 || values[i - 1] <= values[i];
    }
    if (is_sorted) {
        return;
    }
    if (count < LEAST_FOR_RADIX) {
        sort_stable(values, count, sizeof *values, short_before, NULL);
        return;
    }
    uint32_t *spare = memory_resize(NULL, count, sizeof *spare);
    for (unsigned shift = 0; shift < 32 && used_bits >> shift; shift += DIGIT_BITS) {
        size_t next[DIGITS + 1] = {0};
        for (size_t i = 0; i < count; i++) {
            next[(values[i] >> shift) % DIGITS + 1]++;
        }
        for (size_t digit = 0; digit < DIGITS; digit++) {
            next[digit + 1] += next[digit];
        }
        for (size_t i = 0; i < count; i++) {
            spare[next[(values[i] >> shift) % DIGITS]++] = values[i];
        }
        uint32_t *sorted = spare;
        spare = values;
        values = sorted;
    }
    memory_free(spare);
    durations->short_ns.items = values;
    durations->short_ns.capacity = count;
}

void durations_at_ranks(struct durations *durations, const size_t *ranks, size_t rank_count,
                        int64_t *values) {
    sort_short(durations);
    VECTOR_SORT(&durations->long_ns, long_before, NULL);
    size_t short_count = durations->short_ns.count;
    size_t counted = durations->count - short_count - durations->long_ns.count;
    int64_t ns = 0;
    size_t below = 0; /* how many are less than `ns` */
    for (size_t i = 0; i < rank_count; i++) {
        if (ranks[i] < counted) {
            for (; ranks[i] >= below + durations->counts[ns]; ns++) {
                below += durations->counts[ns];
            }
            values[i] = ns;
        } else if (ranks[i] - counted < short_count) {
            values[i] = durations->short_ns.items[ranks[i] - counted];
        } else {
            values[i] = durations->long_ns.items[ranks[i] - counted - short_count];
        }
    }
}

size_t durations_count_above(const struct durations *durations, int64_t border_ns,
                             long double *total_ns) {
    size_t count = 0;
    uint64_t short_total_ns = 0;
    for (int64_t ns = (int64_t)durations->counted_below_ns - 1; ns >= 0 && ns > border_ns; ns--) {
        count += durations->counts[ns];
        short_total_ns += durations->counts[ns] * (uint64_t)ns;
    }
    for (size_t i = 0; i < durations->short_ns.count; i++) {
        bool is_above = durations->short_ns.items[i] > border_ns;
        count += is_above;
        short_total_ns += is_above ? durations->short_ns.items[i] : 0;
    }
    *total_ns = (long double)short_total_ns;
    for (size_t i = 0; i < durations->long_ns.count; i++) {
        bool is_above = durations->long_ns.items[i] > border_ns;
        count += is_above;
        *total_ns += is_above ? (long double)durations->long_ns.items[i] : 0;
    }
    return count;
}

struct distribution durations_distribution(struct durations *durations) {
    static const size_t percents[RANK_COUNT] = {0, 50, 90, 99, 100};
    if (durations->count == 0) {
        return (struct distribution){UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN};
    }
    size_t ranks[RANK_COUNT] = {0};
    for (size_t i = 1; i < RANK_COUNT; i++) {
        ranks[i] = (durations->count * percents[i] + 99) / 100 - 1;
    }
    int64_t values[RANK_COUNT];
    durations_at_ranks(durations, ranks, RANK_COUNT, values);
    return (struct distribution){values[0], values[1], values[2], values[3], values[4]};
}

static void count_in_bucket(struct histogram *histogram, int64_t ns, uint64_t count) {
    struct histogram_bucket *bucket = histogram->buckets;
    while (ns >= bucket->high_ns && bucket->high_ns != INT64_MAX) {
        bucket++;
    }
    bucket->count += count;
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

    for (size_t ns = 0; ns < durations->counted_below_ns; ns++) {
        count_in_bucket(histogram, (int64_t)ns, durations->counts[ns]);
    }
    for (size_t i = 0; i < durations->short_ns.count; i++) {
        count_in_bucket(histogram, durations->short_ns.items[i], 1);
    }
    for (size_t i = 0; i < durations->long_ns.count; i++) {
        count_in_bucket(histogram, durations->long_ns.items[i], 1);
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
    if (other->counts && !durations->counts) {
        start_counting(durations);
    }
    for (size_t ns = 0; other->counts && ns < other->counted_below_ns; ns++) {
        durations->counts[ns] += other->counts[ns];
        durations->count += other->counts[ns];
    }
    for (size_t i = 0; i < other->short_ns.count; i++) {
        durations_add(durations, other->short_ns.items[i]);
    }
    for (size_t i = 0; i < other->long_ns.count; i++) {
        durations_add(durations, other->long_ns.items[i]);
    }
}

void durations_free(struct durations *durations) {
    memory_free(durations->counts);
    VECTOR_FREE(&durations->short_ns);
    VECTOR_FREE(&durations->long_ns);
    *durations = (struct durations){0};
}

void distribution_write_percentiles(const struct distribution *distribution,
                                    struct json_writer *json) {
    json_int(json, "p50_ns", distribution->p50_ns);
    json_int(json, "p90_ns", distribution->p90_ns);
    json_int(json, "p99_ns", distribution->p99_ns);
    json_int(json, "max_ns", distribution->max_ns);
}
