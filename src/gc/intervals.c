/* Sets of time intervals, kept in one array by key and then by time. */
#include "gc/intervals.h"

#include "base/bisect.h"
#include "base/sort.h"
#include "base/vector.h"

enum {
    STEPS_BEFORE_SEARCH = 4
};

void intervals_add(struct intervals *intervals, struct interval interval) {
    if (interval.start_ns < interval.end_ns) {
        VECTOR_PUSH(intervals, interval);
    }
}

static bool interval_before(const void *first, const void *second, const void *context) {
    (void)context;
    const struct interval *a = first;
    const struct interval *b = second;
    return a->key != b->key ? a->key < b->key : a->start_ns < b->start_ns;
}

static bool is_sorted(const struct intervals *intervals) {
    for (size_t i = 1; i < intervals->count; i++) {
        if (interval_before(&intervals->items[i], &intervals->items[i - 1], NULL)) {
            return false;
        }
    }
    return true;
}

void intervals_finish(struct intervals *intervals) {
    if (!is_sorted(intervals)) {
        VECTOR_SORT(intervals, interval_before, NULL);
    }
    size_t kept = 0;
    for (size_t i = 0; i < intervals->count; i++) {
        struct interval interval = intervals->items[i];
        if (kept && intervals->items[kept - 1].key == interval.key) {
            interval.start_ns = time_max(interval.start_ns, intervals->items[kept - 1].end_ns);
        }
        if (interval.start_ns < interval.end_ns) {
            intervals->items[kept++] = interval;
        }
    }
    intervals->count = kept;
}

/* Does it belong to an earlier set, or to this one and has ended by `time_ns`? */
static bool has_ended(const struct interval *interval, uint64_t key, int64_t time_ns) {
    return interval->key < key || (interval->key == key && interval->end_ns <= time_ns);
}

/* It is quick if the answer is `guess` or a little more. */
static size_t count_ended(const struct intervals *intervals, uint64_t key, int64_t time_ns,
                          size_t guess) {
    size_t low = 0;
    size_t high = intervals->count;
    if (guess <= high && (guess == 0 || has_ended(&intervals->items[guess - 1], key, time_ns))) {
        low = guess;
        for (size_t step = 0; step < STEPS_BEFORE_SEARCH && low < high; step++, low++) {
            if (!has_ended(&intervals->items[low], key, time_ns)) {
                return low;
            }
        }
    }
    return PARTITION_POINT(i, low, high, has_ended(&intervals->items[i], key, time_ns));
}

struct interval_slice intervals_within(const struct intervals *intervals, uint64_t key,
                                       int64_t from_ns, int64_t to_ns) {
    return intervals_within_next(intervals, &(size_t){0}, key, from_ns, to_ns);
}

struct interval_slice intervals_within_next(const struct intervals *intervals, size_t *cursor,
                                            uint64_t key, int64_t from_ns, int64_t to_ns) {
    if (from_ns >= to_ns) {
        return (struct interval_slice){0};
    }
    size_t first = count_ended(intervals, key, from_ns, *cursor);
    *cursor = first;
    size_t end = first;
    while (end < intervals->count && intervals->items[end].key == key &&
           intervals->items[end].start_ns < to_ns) {
        end++;
    }
    return (struct interval_slice){end > first ? intervals->items + first : NULL, end - first};
}

uint64_t intervals_first_key_from(const struct intervals *intervals, uint64_t key) {
    size_t first = count_ended(intervals, key, INT64_MIN, 0);
    return first < intervals->count ? intervals->items[first].key : UINT64_MAX;
}
