/* Gives out numbers that no other copy of the library in the process gives. Any thread may call. */
#ifndef ETCH_RECORD_OS_NUMBERING_H
#define ETCH_RECORD_OS_NUMBERING_H

#include "record/os/internal.h"

INTERNAL uint64_t numbering_next_fiber(void);
INTERNAL uint64_t numbering_next_collector(void);

#endif
