/* The longest span of a histogram's bucket or a heat map's cell. Its duration is known first, and
 * its row once the trace is complete. */
#ifndef ETCH_REPORT_TOTALS_EXAMPLE_H
#define ETCH_REPORT_TOTALS_EXAMPLE_H

#include "model/types/event.h"

struct example {
    int64_t duration_ns;
    uint32_t row; /* or NONE */
};

#define NO_EXAMPLE ((struct example){-1, NONE})

/* Returns whether the duration is the longest so far. */
static inline bool example_raise(struct example *example, int64_t duration_ns) {
    if (duration_ns <= example->duration_ns) {
        return false;
    }
    example->duration_ns = duration_ns;
    return true;
}

static inline void example_offer(struct example *example, int64_t duration_ns, uint32_t row) {
    if (example->row == NONE && duration_ns == example->duration_ns) {
        example->row = row;
    }
}

#endif
