/* Heap memory under a budget.
 *
 * Allocation never returns NULL. When the budget or the machine runs out, the handler that main
 * installed is called, and it does not return. Safe to call from any thread. */
#ifndef ETCH_BASE_MEMORY_H
#define ETCH_BASE_MEMORY_H

#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Zeroed memory for `count` items. */
__attribute__((returns_nonnull)) void *memory_allocate(size_t count, size_t item_bytes);
/* Like realloc: what is added is not zeroed. */
__attribute__((returns_nonnull)) void *memory_resize(void *block, size_t count, size_t item_bytes);
__attribute__((returns_nonnull)) char *memory_copy_text(const char *text);
void memory_free(void *block);

void memory_set_budget(size_t max_bytes, void (*on_exhausted)(size_t max_bytes));
/* 80% of what the machine or the cgroup has. */
size_t memory_default_budget(void);

#endif
