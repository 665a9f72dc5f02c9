/* Keeps a cache of linked lists in the example heap, and replaces them at random.
 *
 *     etch record -o collector.etch -- example_collector [REQUESTS]
 *     etch gc collector.etch
 *     etch explain collector.etch request
 *
 * Each list is checked before it is dropped, so a collector that freed a live object would fail. */
#include "heap.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    CACHE_SLOTS = 512,
    LIST_LENGTH = 100,
    LARGE_BYTES = 32 << 10,
};

static uint64_t next_random(uint64_t *state) {
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return *state >> 33;
}

/* The list grows from its slot, which is a root, so no part of it is ever unreachable. Returns the
 * bytes that it takes. */
static size_t list_build(struct heap *heap, struct object **slot, uint64_t *random) {
    size_t bytes = 0;
    *slot = NULL;
    for (uint64_t i = 0; i < LIST_LENGTH; i++) {
        bool is_large = next_random(random) % 2000 == 0;
        size_t data_bytes = is_large ? LARGE_BYTES : sizeof i + next_random(random) % 160;
        struct object *node = heap_allocate(heap, 1, data_bytes);
        *(uint64_t *)object_data(node) = i;
        node->references[0] = *slot;
        *slot = node;
        bytes += node->bytes;
    }
    return bytes;
}

static bool list_is_whole(struct object *node) {
    for (uint64_t i = LIST_LENGTH; i-- > 0; node = node->references[0]) {
        if (!node || !node->bytes || *(uint64_t *)object_data(node) != i) {
            return false;
        }
    }
    return node == NULL;
}

int main(int argc, char **argv) {
    static struct object *cache[CACHE_SLOTS];
    long request_count = argc > 1 ? strtol(argv[1], NULL, 10) : 50000;
    struct heap *heap = heap_create(cache, CACHE_SLOTS);
    uint64_t random = 1;
    size_t allocated_bytes = 0;
    for (long i = 0; i < request_count; i++) {
        ETCH_SCOPE("app", "request");
        struct object **slot = &cache[next_random(&random) % CACHE_SLOTS];
        if (*slot && !list_is_whole(*slot)) {
            fputs("a live list was damaged\n", stderr);
            return EXIT_FAILURE;
        }
        allocated_bytes += list_build(heap, slot, &random);
    }
    heap_collect(heap);

    printf("allocated %zu bytes; %zu live; limit %zu\n", allocated_bytes, heap_used_bytes(heap),
           heap_limit_bytes(heap));
    fflush(stdout);
    etch_gc_dump_cycle(etch_gc_latest(heap_figures(heap)), STDOUT_FILENO);
    etch_gc_dump_totals(heap_figures(heap), STDOUT_FILENO);
    heap_destroy(heap);
    return EXIT_SUCCESS;
}
