/* Seeded noise, for simulations. */
#ifndef ETCH_TESTS_RANDOM_NOISE_H
#define ETCH_TESTS_RANDOM_NOISE_H

#include "support/testing.h"

#include <math.h>

/* Between 0 and 1, and never either. */
static inline double random_unit(uint64_t *seed) {
    return ((double)random_below(seed, 1 << 30) + 0.5) / (1 << 30);
}

/* Log-normal, with a median of 1. */
static inline double random_factor(uint64_t *seed, double deviation) {
    double radius = sqrt(-2 * log(random_unit(seed)));
    return exp(deviation * radius * cos(2 * M_PI * random_unit(seed)));
}

#endif
