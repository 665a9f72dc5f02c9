/* Many small allocations that never move and are freed together. A zeroed arena is empty. */
#ifndef ETCH_BASE_ARENA_H
#define ETCH_BASE_ARENA_H

#include <stddef.h>

struct arena {
    struct arena_slab *newest;
    size_t used_bytes; /* of the newest slab */
    size_t total_bytes;
};

/* Zeroed, and aligned to 8 bytes. */
void *arena_allocate(struct arena *arena, size_t bytes);
/* A copy with a NUL after it. */
char *arena_copy_text(struct arena *arena, const char *text, size_t length);
void arena_free(struct arena *arena);

#endif
