/* Minimum mutator utilisation, exactly. */
#ifndef ETCH_GC_MMU_H
#define ETCH_GC_MMU_H

#include "gc/gc_model.h"
#include "gc/intervals.h"

/* The pauses are in order, apart, and within the life, which is not empty. The window is positive,
 * and is clamped to the life. Takes O(n). */
struct gc_utilisation mmu_for_window(struct interval_slice pauses, struct extent life,
                                     int64_t window_ns);

#endif
