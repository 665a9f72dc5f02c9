/* Memory under a budget. Once the heap is large, big blocks go to mapped scratch files instead,
 * which the budget does not count.
 *
 * Allocation never returns NULL. When the budget or the machine runs out, the handler that main
 * installed is called, and it does not return. Safe to call from any thread. */
#ifndef ETCH_BASE_MEMORY_H
#define ETCH_BASE_MEMORY_H

#include <stdbool.h>
#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Zeroed memory for `count` items. */
__attribute__((returns_nonnull)) void *memory_allocate(size_t count, size_t item_bytes);
/* Like realloc: what is added is not zeroed. */
__attribute__((returns_nonnull)) void *memory_resize(void *block, size_t count, size_t item_bytes);
__attribute__((returns_nonnull)) char *memory_copy_text(const char *text);
void memory_free(void *block);
/* At least what was asked for. */
size_t memory_block_bytes(void *block);

struct memory_shortage {
    bool is_over_budget;         /* else the system refused */
    const char *scratch_failure; /* why no scratch file took the block, or NULL */
};

struct memory_budget {
    size_t max_bytes;
    size_t spill_bytes; /* big blocks that would take the heap past this go to scratch files */
    void (*on_exhausted)(const struct memory_shortage *shortage);
};

/* Until this is called, there is no limit and nothing spills. */
void memory_set_budget(struct memory_budget budget);

#endif
