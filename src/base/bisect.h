/* Binary search, for items that are ordered by any key. */
#ifndef ETCH_BASE_BISECT_H
#define ETCH_BASE_BISECT_H

#include <stddef.h>

/* The first index in [first, limit) for which `is_before` is false, or else `limit`.
 * `is_before` is an expression in `index`, and holds for all indices up to some point and no more.
 *
 *     size_t later = PARTITION_POINT(i, 0, count, items[i].start_ns <= time_ns); */
#define PARTITION_POINT(index, first, limit, is_before)                 \
    ({                                                                  \
        size_t bisect_low = (first);                                    \
        size_t bisect_high = (limit);                                   \
        while (bisect_low < bisect_high) {                              \
            size_t index = bisect_low + (bisect_high - bisect_low) / 2; \
            if (is_before) {                                            \
                bisect_low = (index) + 1;                               \
            } else {                                                    \
                bisect_high = (index);                                  \
            }                                                           \
        }                                                               \
        bisect_low;                                                     \
    })

#endif
