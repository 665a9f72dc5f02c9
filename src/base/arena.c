#include "base/arena.h"

#include "base/memory.h"

#include <stdint.h>
#include <string.h>

enum {
    FIRST_SLAB_BYTES = 4 << 10,
    LARGE_SLAB_BYTES = 1 << 20
};

struct arena_slab {
    struct arena_slab *older;
    size_t capacity_bytes;
    uint8_t bytes[];
};

static void add_slab(struct arena *arena, size_t needed_bytes) {
    size_t capacity = arena->newest ? 2 * arena->newest->capacity_bytes : FIRST_SLAB_BYTES;
    /* Large slabs grow slowly, as spare room counts against the budget. They do grow, as each may
     * become a scratch file. */
    if (capacity > LARGE_SLAB_BYTES) {
        capacity = LARGE_SLAB_BYTES + arena->total_bytes / 8;
    }
    if (capacity < needed_bytes) {
        capacity = needed_bytes;
    }
    struct arena_slab *slab = memory_allocate(1, sizeof *slab + capacity);
    slab->older = arena->newest;
    slab->capacity_bytes = capacity;
    arena->newest = slab;
    arena->total_bytes += capacity;
    arena->used_bytes = 0;
}

void *arena_allocate(struct arena *arena, size_t bytes) {
    bytes = (bytes + 7) & ~(size_t)7;
    if (!arena->newest || bytes > arena->newest->capacity_bytes - arena->used_bytes) {
        add_slab(arena, bytes);
    }
    void *block = arena->newest->bytes + arena->used_bytes;
    arena->used_bytes += bytes;
    return block;
}

char *arena_copy_text(struct arena *arena, const char *text, size_t length) {
    char *copy = arena_allocate(arena, length + 1);
    return length ? memcpy(copy, text, length) : copy;
}

void arena_free(struct arena *arena) {
    while (arena->newest) {
        struct arena_slab *slab = arena->newest;
        arena->newest = slab->older;
        memory_free(slab);
    }
    *arena = (struct arena){0};
}
