/* From a mean or an estimate back to whole nanoseconds. */
#ifndef ETCH_ANALYZE_ROUNDING_H
#define ETCH_ANALYZE_ROUNDING_H

#include "base/units.h"

#include <math.h>

/* NaN becomes UNKNOWN, and what is out of range the nearest that is not. */
static inline int64_t whole_ns(double ns) {
    return isnan(ns) ? UNKNOWN : llround(fmax(fmin(ns, 9.2e18), -9.2e18));
}

#endif
