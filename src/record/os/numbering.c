#include "record/os/numbering.h"

#include "format/tagged_number.h"
#include "record/os/thread.h"

static RARE uint64_t next_number(uint64_t *last) {
    if (LOAD(last) == 0) {
        COMPARE_SWAP(last, &(uint64_t){0}, tagged_zero(system_random()));
    }
    return FETCH_ADD(last, 1) + 1;
}

uint64_t numbering_next_fiber(void) {
    static uint64_t last;
    return next_number(&last);
}

uint64_t numbering_next_collector(void) {
    static uint64_t last;
    return next_number(&last);
}
