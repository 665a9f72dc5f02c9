/* Sets of times, as ranges that are in order and do not overlap. */
#ifndef ETCH_MODEL_TYPES_TIME_RANGES_H
#define ETCH_MODEL_TYPES_TIME_RANGES_H

#include "base/bisect.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* From from_ns up to, but not including, to_ns. */
struct time_range {
    int64_t from_ns;
    int64_t to_ns;
};

struct time_ranges {
    const struct time_range *items;
    size_t count;
};

static inline int64_t time_min(int64_t a_ns, int64_t b_ns) {
    return a_ns < b_ns ? a_ns : b_ns;
}

static inline int64_t time_max(int64_t a_ns, int64_t b_ns) {
    return a_ns > b_ns ? a_ns : b_ns;
}

/* The index of the first range that ends after this time, or the count. */
static inline size_t time_ranges_next(struct time_ranges ranges, int64_t time_ns) {
    return PARTITION_POINT(i, 0, ranges.count, ranges.items[i].to_ns <= time_ns);
}

/* Does a range hold any time from first_ns to last_ns, both included? */
static inline bool time_ranges_touch(struct time_ranges ranges, int64_t first_ns, int64_t last_ns) {
    size_t next = time_ranges_next(ranges, first_ns);
    return next < ranges.count && ranges.items[next].from_ns <= last_ns;
}

/* One range, or one gap between ranges. It saves a search for times that lie close together. */
struct time_cursor {
    struct time_range around;
    bool is_in_range;
};

/* Moves the cursor to the time, and says whether a range holds it. A zeroed cursor is ready. */
static inline bool time_cursor_seek(struct time_cursor *cursor, struct time_ranges ranges,
                                    int64_t time_ns) {
    if (time_ns >= cursor->around.from_ns && time_ns < cursor->around.to_ns) {
        return cursor->is_in_range;
    }
    size_t next = time_ranges_next(ranges, time_ns);
    cursor->is_in_range = next < ranges.count && ranges.items[next].from_ns <= time_ns;
    if (cursor->is_in_range) {
        cursor->around = ranges.items[next];
    } else {
        cursor->around.from_ns = next > 0 ? ranges.items[next - 1].to_ns : INT64_MIN;
        cursor->around.to_ns = next < ranges.count ? ranges.items[next].from_ns : INT64_MAX;
    }
    return cursor->is_in_range;
}

#endif
