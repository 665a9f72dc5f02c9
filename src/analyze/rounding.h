/* From a mean or an estimate back to whole nanoseconds, or to a share. */
#ifndef ETCH_ANALYZE_ROUNDING_H
#define ETCH_ANALYZE_ROUNDING_H

#include "base/units.h"

#include <math.h>

/* NaN becomes UNKNOWN, and what is out of range the nearest that is not. */
static inline int64_t whole_ns(double ns) {
    return isnan(ns) ? UNKNOWN : llround(fmax(fmin(ns, 9.2e18), -9.2e18));
}

/* A sum of many small weights, without the error that makes all of them 0.9999999999998. */
static inline double share_rounded(double share) {
    return fmin(fmax(round(share * 1e12) / 1e12, 0), 1);
}

#endif
