/* Minimum mutator utilisation, exactly. */
#ifndef ETCH_GC_MEASURE_MMU_H
#define ETCH_GC_MEASURE_MMU_H

#include "gc/gc_model.h"
#include "gc/intervals.h"

/* Here an interval's tag is the share of it that the mutator kept, in this many parts. It is 0 but
 * for work that is spread evenly because its places are not known. */
#define MMU_WHOLE_SHARE UINT32_MAX

/* How much of its first `elapsed_ns` an interval takes from the mutator. */
static inline int64_t mmu_taken_ns(const struct interval *interval, int64_t elapsed_ns) {
    if (interval->tag == 0) {
        return elapsed_ns;
    }
    double kept_share = (double)interval->tag / MMU_WHOLE_SHARE;
    return time_max(0, elapsed_ns - (int64_t)((double)elapsed_ns * kept_share + 0.5));
}

/* The intervals are in order, apart, and within the life, which is not empty. The window is
 * positive, and is clamped to the life. Takes O(n). */
struct gc_utilisation mmu_for_window(struct interval_slice taken, struct extent life,
                                     int64_t window_ns);

#endif
