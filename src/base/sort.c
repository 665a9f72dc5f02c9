/* A merge sort that leaves alone whatever is in place already. */
#include "base/sort.h"

#include "base/memory.h"

#include <string.h>

struct sorter {
    size_t item_bytes;
    sort_before *before;
    const void *context;
    char *spare; /* room for half the items; allocated when first needed */
    size_t spare_count;
};

/* The first item in [start, end) that `item` must come before. */
static char *first_after(const struct sorter *sorter, char *start, const char *end,
                         const char *item) {
    size_t count = (size_t)(end - start) / sorter->item_bytes;
    while (count > 0) {
        char *middle = start + count / 2 * sorter->item_bytes;
        if (sorter->before(item, middle, sorter->context)) {
            count /= 2;
        } else {
            start = middle + sorter->item_bytes;
            count -= count / 2 + 1;
        }
    }
    return start;
}

static void merge(struct sorter *sorter, char *start, char *right, const char *end) {
    size_t size = sorter->item_bytes;
    if (!sorter->spare) {
        sorter->spare = memory_resize(NULL, sorter->spare_count, size);
    }
    char *to = first_after(sorter, start, right, right);
    const char *left = memcpy(sorter->spare, to, (size_t)(right - to));
    const char *left_end = left + (right - to);
    for (; left < left_end && right < end; to += size) {
        if (sorter->before(right, left, sorter->context)) {
            memcpy(to, right, size);
            right += size;
        } else {
            memcpy(to, left, size);
            left += size;
        }
    }
    memcpy(to, left, (size_t)(left_end - left));
}

static void sort_range(struct sorter *sorter, char *items, size_t count) {
    char *right = items + count / 2 * sorter->item_bytes;
    if (count / 2 > 1) {
        sort_range(sorter, items, count / 2);
    }
    if (count - count / 2 > 1) {
        sort_range(sorter, right, count - count / 2);
    }
    if (sorter->before(right, right - sorter->item_bytes, sorter->context)) {
        merge(sorter, items, right, items + count * sorter->item_bytes);
    }
}

void sort_stable(void *items, size_t count, size_t item_bytes, sort_before *before,
                 const void *context) {
    if (count > 1) {
        struct sorter sorter = {item_bytes, before, context, NULL, count / 2};
        sort_range(&sorter, items, count);
        memory_free(sorter.spare);
    }
}
