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

#endif
