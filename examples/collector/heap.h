/* A small mark-and-sweep collector for one thread, which shows how to use <etch/gc.h>.
 *
 * An object is some references and then some bytes. Whatever is reachable from the roots lives. */
#ifndef EXAMPLE_HEAP_H
#define EXAMPLE_HEAP_H

#include <etch/gc.h>

struct object {
    struct object *link; /* in a free list or the mark stack */
    size_t bytes;        /* what it takes in the heap; 0 for a free cell */
    uint32_t reference_count;
    bool is_marked;
    struct object *references[];
};

struct heap;

/* The collector reads the array of roots at each collection. Exits if memory runs out. */
struct heap *heap_create(struct object **roots, size_t root_count);
void heap_destroy(struct heap *heap);

/* A zeroed object. This may collect, so first store in a root whatever must live. */
struct object *heap_allocate(struct heap *heap, uint32_t reference_count, size_t data_bytes);
/* Collects now, and sweeps everything at once. */
void heap_collect(struct heap *heap);

size_t heap_used_bytes(const struct heap *heap);
size_t heap_limit_bytes(const struct heap *heap);
etch_gc *heap_figures(const struct heap *heap);

static inline void *object_data(struct object *object) {
    return object->references + object->reference_count;
}

#endif
