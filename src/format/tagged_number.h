/* The number of a fiber or a collector. It counts those of one copy of the library, and above the
 * count lies a random tag, since a process may have two copies. It is exact as a double. */
#ifndef ETCH_FORMAT_TAGGED_NUMBER_H
#define ETCH_FORMAT_TAGGED_NUMBER_H

#include <stdint.h>

enum {
    TAGGED_COUNT_BITS = 32,
    TAGGED_TAG_BITS = 21
};

static inline uint64_t tagged_zero(uint64_t random) {
    return random >> (64 - TAGGED_TAG_BITS) << TAGGED_COUNT_BITS;
}

/* What people are shown. */
static inline uint32_t tagged_count(uint64_t number) {
    return (uint32_t)number;
}

#endif
