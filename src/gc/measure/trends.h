/* Patterns in one collector's cycles that point to a leak, or to a heap that is too small. */
#ifndef ETCH_GC_MEASURE_TRENDS_H
#define ETCH_GC_MEASURE_TRENDS_H

#include "gc/gc_model.h"

/* A collector's cycles that collect the old objects too, in order. */
typedef VECTOR(const struct gc_cycle *) major_cycles;

/* Is this a word that runtimes use for a collection of only the young objects? */
bool trends_is_minor_kind(const char *kind);

struct heap_growth {
    const struct gc_cycle *from; /* NULL if the heap does not keep growing */
    const struct gc_cycle *to;
};

/* The heap keeps growing if its least size after collection rises from each quarter of the cycles
 * to the next. So neither a warm-up nor one step counts. */
struct heap_growth trends_find_heap_growth(const major_cycles *cycles);

struct back_to_back {
    const struct gc_cycle *first; /* NULL if there is no such series */
    int64_t count;
    int64_t paused_ns;
    int64_t elapsed_ns;
};

/* The longest series of full collections, not forced, between which the mutators ran for less time
 * than one of them took. */
struct back_to_back trends_find_back_to_back(const struct gc_model *model,
                                             const major_cycles *cycles);

int64_t trends_paused_ns(const struct gc_model *model, const struct gc_cycle *cycle);

#endif
