/* Sets of time intervals, kept in one array by key and then by time. */
#include "gc/intervals.h"

#include "base/sort.h"
#include "base/vector.h"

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

void intervals_finish(struct intervals *intervals) {
    VECTOR_SORT(intervals, interval_before, NULL);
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

/* How many intervals belong to earlier sets, or to this one and have ended by `time_ns`. */
static size_t count_ended(const struct intervals *intervals, uint64_t key, int64_t time_ns) {
    size_t low = 0;
    size_t high = intervals->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        const struct interval *interval = &intervals->items[middle];
        if (interval->key < key || (interval->key == key && interval->end_ns <= time_ns)) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

struct interval_slice intervals_within(const struct intervals *intervals, uint64_t key,
                                       int64_t from_ns, int64_t to_ns) {
    if (from_ns >= to_ns) {
        return (struct interval_slice){0};
    }
    size_t first = count_ended(intervals, key, from_ns);
    size_t end = first;
    while (end < intervals->count && intervals->items[end].key == key &&
           intervals->items[end].start_ns < to_ns) {
        end++;
    }
    return (struct interval_slice){end > first ? intervals->items + first : NULL, end - first};
}
