/* A stable sort that is fast on input that is nearly in order, as traces are. */
#ifndef ETCH_BASE_SORT_H
#define ETCH_BASE_SORT_H

#include <stdbool.h>
#include <stddef.h>

/* Must `a` come before `b`? False for equals. */
typedef bool sort_before(const void *a, const void *b, const void *context);

void sort_stable(void *items, size_t count, size_t item_bytes, sort_before *before,
                 const void *context);

#define VECTOR_SORT(vector, before, context) \
    sort_stable((vector)->items, (vector)->count, sizeof *(vector)->items, before, context)

/* In sorted items: the place of the first that need not come before `key`, or else `count`. */
static inline size_t sort_lower_bound(const void *items, size_t count, size_t item_bytes,
                                      const void *key, sort_before *before) {
    size_t low = 0;
    for (size_t high = count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (before((const char *)items + middle * item_bytes, key, NULL)) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

#define VECTOR_LOWER_BOUND(vector, key, before) \
    sort_lower_bound((vector)->items, (vector)->count, sizeof *(vector)->items, key, before)

#endif
