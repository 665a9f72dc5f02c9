/* Small objects live in pages of one cell size; large ones have an allocation each.
 *
 * A collection pauses to mark and to free the large objects. Pages are swept later, one at a time,
 * when an allocation needs a cell, and that work is charged to the cycle that marked them. The
 * heap's limit is steered by the throughput that the collector reads back. */
#include "heap.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    PAGE_BYTES = 64 << 10,
    SMALLEST_CELL_BYTES = 32,
    CLASS_COUNT = 7, /* cells of 32 bytes to 2 KiB */
    LEAST_HEADROOM_BYTES = 1 << 20,
    MOST_HEADROOM_BYTES = 64 << 20,
    /* The aim: to free memory this many times as fast as the program allocates it. */
    TARGET_SPEED_RATIO = 10,
};

struct page {
    struct page *next;
    _Alignas(struct object) char cells[PAGE_BYTES];
};

struct size_class {
    size_t cell_bytes;
    struct object *free_cells;
    struct page *swept;
    struct page *unswept; /* these still hold the last cycle's marks and garbage */
};

struct large_object {
    struct large_object *next;
    struct object *object;
};

struct heap {
    etch_gc *gc;
    struct object **roots;
    size_t root_count;
    struct size_class classes[CLASS_COUNT];
    struct large_object *large_objects;
    size_t live_bytes;      /* at the last cycle */
    size_t allocated_bytes; /* since then */
    size_t headroom_bytes;  /* how much may be allocated between cycles */
};

static void *allocate_or_exit(size_t bytes) {
    void *block = calloc(1, bytes);
    if (!block) {
        fputs("out of memory\n", stderr);
        exit(EXIT_FAILURE);
    }
    return block;
}

struct heap *heap_create(struct object **roots, size_t root_count) {
    struct heap *heap = allocate_or_exit(sizeof *heap);
    heap->gc = etch_gc_create("example", ETCH_GC_THREAD_LOCAL);
    heap->roots = roots;
    heap->root_count = root_count;
    heap->headroom_bytes = LEAST_HEADROOM_BYTES;
    for (size_t i = 0; i < CLASS_COUNT; i++) {
        heap->classes[i].cell_bytes = (size_t)SMALLEST_CELL_BYTES << i;
    }
    return heap;
}

/* ---- Marking ---- */

static void mark_object(struct object *object, struct object **stack) {
    if (object && !object->is_marked) {
        object->is_marked = true;
        object->link = *stack;
        *stack = object;
    }
}

/* Returns the bytes that live. */
static size_t mark(struct heap *heap, etch_gc_cycle cycle) {
    struct object *stack = NULL;
    size_t live_bytes = 0;
    size_t scanned_bytes = 0;
    etch_gc_phase_begin(cycle, ETCH_GC_MARK, "mark");

    etch_gc_phase_begin(cycle, ETCH_GC_MARK, "roots");
    for (size_t i = 0; i < heap->root_count; i++) {
        mark_object(heap->roots[i], &stack);
    }
    etch_gc_phase_end(cycle);

    while (stack) {
        struct object *object = stack;
        stack = object->link;
        for (uint32_t i = 0; i < object->reference_count; i++) {
            mark_object(object->references[i], &stack);
        }
        live_bytes += object->bytes;
        scanned_bytes += object->reference_count * sizeof(struct object *);
    }
    etch_gc_phase_end(cycle);
    etch_gc_add(cycle, ETCH_GC_SCANNED_BYTES, (int64_t)scanned_bytes);
    return live_bytes;
}

/* ---- Sweeping ---- */

/* Adds the next unswept page's dead and unused cells to the free list. Returns how many died. */
static int64_t sweep_page(struct size_class *size) {
    struct page *page = size->unswept;
    size->unswept = page->next;
    page->next = size->swept;
    size->swept = page;

    int64_t freed_count = 0;
    for (size_t offset = 0; offset < PAGE_BYTES; offset += size->cell_bytes) {
        struct object *cell = (struct object *)(page->cells + offset);
        if (!cell->is_marked) {
            freed_count += cell->bytes > 0;
            cell->bytes = 0;
            cell->link = size->free_cells;
            size->free_cells = cell;
        }
        cell->is_marked = false;
    }
    return freed_count;
}

/* Sweeps until there is a free cell, or for ETCH_GC_COMPLETE_SWEEP to the last page. */
static void sweep(struct heap *heap, struct size_class *size, unsigned kind) {
    if (!size->unswept) {
        return;
    }
    etch_gc_cycle cycle = etch_gc_latest(heap->gc);
    int64_t freed_count = 0;
    etch_gc_phase_begin(cycle, kind, kind == ETCH_GC_LAZY_SWEEP ? "next page" : "all pages");
    while (size->unswept && (kind == ETCH_GC_COMPLETE_SWEEP || !size->free_cells)) {
        freed_count += sweep_page(size);
    }
    etch_gc_phase_end(cycle);
    etch_gc_add(cycle, ETCH_GC_FREED_OBJECTS, freed_count);
    etch_gc_add(cycle, ETCH_GC_FREED_BYTES, freed_count * (int64_t)size->cell_bytes);
}

static void sweep_all_pages(struct heap *heap) {
    for (size_t i = 0; i < CLASS_COUNT; i++) {
        sweep(heap, &heap->classes[i], ETCH_GC_COMPLETE_SWEEP);
    }
}

static void sweep_large_objects(struct heap *heap, etch_gc_cycle cycle) {
    int64_t freed_count = 0;
    int64_t freed_bytes = 0;
    etch_gc_phase_begin(cycle, ETCH_GC_COMPLETE_SWEEP, "large objects");
    for (struct large_object **place = &heap->large_objects; *place;) {
        struct large_object *large = *place;
        if (large->object->is_marked) {
            large->object->is_marked = false;
            place = &large->next;
            continue;
        }
        *place = large->next;
        freed_count++;
        freed_bytes += (int64_t)large->object->bytes;
        free(large->object);
        free(large);
    }
    etch_gc_phase_end(cycle);
    etch_gc_add(cycle, ETCH_GC_FREED_LARGE_OBJECTS, freed_count);
    etch_gc_add(cycle, ETCH_GC_FREED_LARGE_BYTES, freed_bytes);
}

/* The free lists are made again as the pages are swept. */
static void leave_pages_to_sweep(struct heap *heap) {
    for (size_t i = 0; i < CLASS_COUNT; i++) {
        struct size_class *size = &heap->classes[i];
        size->unswept = size->swept;
        size->swept = NULL;
        size->free_cells = NULL;
    }
}

/* ---- Collecting ---- */

/* A cycle costs about the same however much it frees, so more room between cycles means a higher
 * throughput. Called once the last cycle is swept, since only then is its throughput whole. */
static void steer(struct heap *heap) {
    etch_gc_stats last = ETCH_GC_STATS_INIT;
    if (etch_gc_read_cycle(etch_gc_latest(heap->gc), &last) != 0 || last.cycles == 0) {
        return;
    }
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    double seconds = (double)now.tv_sec + (double)(now.tv_nsec - last.start_ns) / 1e9;
    double wanted_bytes_per_s = TARGET_SPEED_RATIO * (double)heap->allocated_bytes / seconds;
    double bytes_per_s = (double)last.throughput_bytes_per_s;
    if (bytes_per_s < wanted_bytes_per_s && heap->headroom_bytes < MOST_HEADROOM_BYTES) {
        heap->headroom_bytes *= 2;
    } else if (bytes_per_s > 4 * wanted_bytes_per_s &&
               heap->headroom_bytes > LEAST_HEADROOM_BYTES) {
        heap->headroom_bytes /= 2;
    }
}

static void collect(struct heap *heap, const char *cause, unsigned flags) {
    sweep_all_pages(heap);
    steer(heap);

    etch_gc_cycle cycle = etch_gc_cycle_begin(heap->gc, "full", cause, flags);
    etch_gc_pause_begin(cycle);
    size_t before_bytes = heap_used_bytes(heap);
    heap->live_bytes = mark(heap, cycle);
    heap->allocated_bytes = 0;
    sweep_large_objects(heap, cycle);
    leave_pages_to_sweep(heap);
    etch_gc_pause_end(cycle);
    etch_gc_heap(cycle, before_bytes, heap->live_bytes);
    etch_gc_cycle_end(cycle);
}

void heap_collect(struct heap *heap) {
    collect(heap, "explicit", ETCH_GC_FORCED);
    sweep_all_pages(heap);
}

/* ---- Allocating ---- */

static struct object *allocate_small(struct heap *heap, struct size_class *size) {
    if (!size->free_cells) {
        sweep(heap, size, ETCH_GC_LAZY_SWEEP);
    }
    if (!size->free_cells) {
        size->unswept = allocate_or_exit(sizeof(struct page));
        sweep_page(size);
    }
    struct object *object = size->free_cells;
    size->free_cells = object->link;
    memset(object, 0, size->cell_bytes);
    object->bytes = size->cell_bytes;
    return object;
}

static struct object *allocate_large(struct heap *heap, size_t bytes) {
    struct large_object *large = allocate_or_exit(sizeof *large);
    large->object = allocate_or_exit(bytes);
    large->object->bytes = bytes;
    large->next = heap->large_objects;
    heap->large_objects = large;
    return large->object;
}

struct object *heap_allocate(struct heap *heap, uint32_t reference_count, size_t data_bytes) {
    if (heap->allocated_bytes >= heap->headroom_bytes) {
        collect(heap, "alloc", 0);
    }
    size_t bytes = sizeof(struct object) + reference_count * sizeof(struct object *) + data_bytes;
    size_t index = 0;
    while (index < CLASS_COUNT && heap->classes[index].cell_bytes < bytes) {
        index++;
    }
    struct object *object = index < CLASS_COUNT ? allocate_small(heap, &heap->classes[index])
                                                : allocate_large(heap, bytes);
    object->reference_count = reference_count;
    heap->allocated_bytes += object->bytes;
    return object;
}

size_t heap_used_bytes(const struct heap *heap) {
    return heap->live_bytes + heap->allocated_bytes;
}

size_t heap_limit_bytes(const struct heap *heap) {
    return heap->live_bytes + heap->headroom_bytes;
}

etch_gc *heap_figures(const struct heap *heap) {
    return heap->gc;
}

static void free_pages(struct page *page) {
    while (page) {
        struct page *next = page->next;
        free(page);
        page = next;
    }
}

void heap_destroy(struct heap *heap) {
    for (size_t i = 0; i < CLASS_COUNT; i++) {
        free_pages(heap->classes[i].swept);
        free_pages(heap->classes[i].unswept);
    }
    while (heap->large_objects) {
        struct large_object *large = heap->large_objects;
        heap->large_objects = large->next;
        free(large->object);
        free(large);
    }
    etch_gc_destroy(heap->gc);
    free(heap);
}
