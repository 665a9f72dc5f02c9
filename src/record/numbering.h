/* Gives out numbers that no other copy of the library in the process gives. */
#ifndef ETCH_RECORD_NUMBERING_H
#define ETCH_RECORD_NUMBERING_H

#include "format/tagged_number.h"
#include "record/system.h"

/* `last` starts as 0. Any thread may call. */
static inline uint64_t numbering_next(uint64_t *last) {
    if (LOAD(last) == 0) {
        COMPARE_SWAP(last, &(uint64_t){0}, tagged_zero(system_random()));
    }
    return FETCH_ADD(last, 1) + 1;
}

#endif
