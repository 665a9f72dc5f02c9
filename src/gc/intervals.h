/* Many sets of time intervals in one sorted array, each set under a key.
 *
 * Add intervals in any order, then finish. After that a set's intervals are in order and do not
 * overlap: where two did, the one that began first keeps the time. A zeroed struct is empty. */
#ifndef ETCH_GC_INTERVALS_H
#define ETCH_GC_INTERVALS_H

#include "model/types/time_ranges.h"

#include <stddef.h>
#include <stdint.h>

struct interval {
    uint64_t key;
    int64_t start_ns;
    int64_t end_ns;
    uint32_t tag; /* the caller's own */
};

struct intervals {
    struct interval *items;
    size_t count;
    size_t capacity;
};

struct interval_slice {
    const struct interval *items;
    size_t count;
};

void intervals_add(struct intervals *intervals, struct interval interval);
void intervals_finish(struct intervals *intervals);
/* The intervals of one set that share some time with [from_ns, to_ns). They are not cut to it. */
struct interval_slice intervals_within(const struct intervals *intervals, uint64_t key,
                                       int64_t from_ns, int64_t to_ns);
/* The same, but quick for a caller whose times move forward. Start the cursor at 0. */
struct interval_slice intervals_within_next(const struct intervals *intervals, size_t *cursor,
                                            uint64_t key, int64_t from_ns, int64_t to_ns);
/* The least key from `key` on that has a set, or UINT64_MAX. */
uint64_t intervals_first_key_from(const struct intervals *intervals, uint64_t key);

/* The part of an interval that lies between two times. */
static inline struct interval interval_cut(struct interval interval, int64_t from_ns,
                                           int64_t to_ns) {
    interval.start_ns = time_max(interval.start_ns, from_ns);
    interval.end_ns = time_min(interval.end_ns, to_ns);
    return interval;
}

#endif
