/* Growable arrays of any type. A zeroed vector is empty; growing moves the items.
 * The macros evaluate their vector argument more than once. */
#ifndef ETCH_BASE_VECTOR_H
#define ETCH_BASE_VECTOR_H

#include "base/memory.h"

#include <stddef.h>

#define VECTOR(type)                                          \
    struct {                                                  \
        type *items; /* NOLINT(bugprone-macro-parentheses) */ \
        size_t count;                                         \
        size_t capacity;                                      \
    }

/* Makes room for `total` items, and allocates even for none. */
#define VECTOR_RESERVE(vector, total)                                                          \
    ((vector)->items && (total) <= (vector)->capacity                                          \
         ? (void)0                                                                             \
         : (void)((vector)->items = vector_grow((vector)->items, &(vector)->capacity, (total), \
                                                sizeof *(vector)->items)))

#define VECTOR_PUSH(vector, ...)                          \
    do {                                                  \
        VECTOR_RESERVE(vector, (vector)->count + 1);      \
        (vector)->items[(vector)->count] = (__VA_ARGS__); \
        (vector)->count++;                                \
    } while (0)

#define VECTOR_APPEND(vector, source, length)                                                \
    ((vector)->items = vector_append((vector)->items, &(vector)->count, &(vector)->capacity, \
                                     (source), (length), sizeof *(vector)->items))

/* Adds zeroed items until there are at least `total`. */
#define VECTOR_EXTEND(vector, total)      \
    ((total) <= (vector)->count ? (void)0 \
                                : (void)VECTOR_APPEND(vector, NULL, (total) - (vector)->count))

#define VECTOR_LAST(vector) (&(vector)->items[(vector)->count - 1])

#define VECTOR_FREE(vector) \
    (memory_free((vector)->items), (vector)->items = NULL, (vector)->count = (vector)->capacity = 0)

__attribute__((returns_nonnull)) void *vector_grow(void *items, size_t *capacity, size_t total,
                                                   size_t item_bytes);
/* A NULL source appends zeroes. */
__attribute__((returns_nonnull)) void *vector_append(void *items, size_t *count, size_t *capacity,
                                                     const void *source, size_t length,
                                                     size_t item_bytes);

#endif
