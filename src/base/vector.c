#include "base/vector.h"

#include <string.h>

void *vector_grow(void *items, size_t *capacity, size_t total, size_t item_bytes) {
    /* Large vectors grow by less, since spare room counts against the memory budget. */
    size_t step = *capacity * item_bytes < (16 << 20) ? *capacity : *capacity / 4;
    size_t grown = *capacity + step < 2 ? 2 : *capacity + step;
    *capacity = grown < total ? total : grown;
    return memory_resize(items, *capacity, item_bytes);
}

void *vector_append(void *items, size_t *count, size_t *capacity, const void *source, size_t length,
                    size_t item_bytes) {
    if (!items || *count + length > *capacity) {
        items = vector_grow(items, capacity, *count + length, item_bytes);
    }
    char *end = (char *)items + *count * item_bytes;
    if (source) {
        memcpy(end, source, length * item_bytes);
    } else {
        memset(end, 0, length * item_bytes);
    }
    *count += length;
    return items;
}
