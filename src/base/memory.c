#include "base/memory.h"

#include "base/scratch.h"

#include <malloc.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    LEAST_SPILLED_BYTES = 1 << 20,
    LEAST_HUGE_BYTES = 8 << 20,
};

static atomic_size_t heap_bytes;
static struct memory_budget budget = {SIZE_MAX, SIZE_MAX, NULL};

static _Noreturn void run_out(bool is_over_budget, const char *scratch_failure) {
    if (budget.on_exhausted) {
        budget.on_exhausted(&(struct memory_shortage){is_over_budget, scratch_failure});
    }
    abort();
}

static size_t size_of(size_t count, size_t item_bytes) {
    size_t bytes;
    if (__builtin_mul_overflow(count, item_bytes, &bytes) || bytes > PTRDIFF_MAX) {
        run_out(true, NULL);
    }
    return bytes ? bytes : 1;
}

static bool heap_stays_within(size_t limit_bytes, size_t bytes, size_t replaced_bytes) {
    size_t others = atomic_load_explicit(&heap_bytes, memory_order_relaxed) - replaced_bytes;
    return others <= limit_bytes && bytes <= limit_bytes - others;
}

static bool should_spill(size_t bytes, size_t replaced_bytes) {
    return bytes >= LEAST_SPILLED_BYTES &&
           !heap_stays_within(budget.spill_bytes, bytes, replaced_bytes);
}

/* Filling a large block takes a fifth of the time in page faults otherwise. The advice covers the
 * whole mapping, since realloc() could not move one that it had split. */
static void advise_huge_pages(void *block) {
    size_t bytes = malloc_usable_size(block);
    if (bytes >= LEAST_HUGE_BYTES) {
        size_t offset = (uintptr_t)block % (size_t)getpagesize();
        madvise((char *)block - offset, bytes + offset, MADV_HUGEPAGE);
    }
}

static void *heap_resize(void *block, size_t bytes, bool zeroes, const char *scratch_failure) {
    size_t old_bytes = malloc_usable_size(block);
    if (!heap_stays_within(budget.max_bytes, bytes, old_bytes)) {
        run_out(true, scratch_failure);
    }
    void *resized = zeroes ? calloc(1, bytes) : realloc(block, bytes);
    if (!resized) {
        run_out(false, scratch_failure);
    }
    atomic_fetch_add_explicit(&heap_bytes, malloc_usable_size(resized) - old_bytes,
                              memory_order_relaxed);
    advise_huge_pages(resized);
    return resized;
}

static void *move_block(void *block, void *to, size_t bytes) {
    if (block) {
        size_t old_bytes = memory_block_bytes(block);
        memcpy(to, block, old_bytes < bytes ? old_bytes : bytes);
        memory_free(block);
    }
    return to;
}

/* With no room for scratch files, the heap may still have some. */
static void *spill(void *block, size_t bytes, bool zeroes) {
    struct error error;
    if (scratch_bytes(block) > 0) {
        void *resized = scratch_resize(block, bytes, &error);
        return resized ? resized
                       : move_block(block, heap_resize(NULL, bytes, false, error.message), bytes);
    }
    void *spilled = scratch_allocate(bytes, &error);
    return spilled ? move_block(block, spilled, bytes)
                   : heap_resize(block, bytes, zeroes, error.message);
}

void *memory_allocate(size_t count, size_t item_bytes) {
    size_t bytes = size_of(count, item_bytes);
    return should_spill(bytes, 0) ? spill(NULL, bytes, true) : heap_resize(NULL, bytes, true, NULL);
}

void *memory_resize(void *block, size_t count, size_t item_bytes) {
    size_t bytes = size_of(count, item_bytes);
    if (scratch_bytes(block) > 0 || should_spill(bytes, malloc_usable_size(block))) {
        return spill(block, bytes, false);
    }
    return heap_resize(block, bytes, false, NULL);
}

char *memory_copy_text(const char *text) {
    size_t bytes = strlen(text) + 1;
    return memcpy(memory_allocate(bytes, 1), text, bytes);
}

void memory_free(void *block) {
    if (scratch_bytes(block) > 0) {
        scratch_free(block);
    } else if (block) {
        atomic_fetch_sub_explicit(&heap_bytes, malloc_usable_size(block), memory_order_relaxed);
        free(block);
    }
}

size_t memory_block_bytes(void *block) {
    size_t bytes = scratch_bytes(block);
    return bytes > 0 ? bytes : malloc_usable_size(block);
}

void memory_set_budget(struct memory_budget new_budget) {
    budget = new_budget;
}
