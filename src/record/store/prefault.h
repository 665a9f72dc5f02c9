/* The housekeeper's work on a store: keeping the blocks ahead of the writers reserved and mapped,
 * so that an event seldom takes a page fault. Nothing depends on it but speed. */
#ifndef ETCH_RECORD_STORE_PREFAULT_H
#define ETCH_RECORD_STORE_PREFAULT_H

#include "record/store/store.h"

/* Does one step of it. Returns the ns until the next is due, which may be 0 or UINT64_MAX. Under
 * the control lock. */
INTERNAL uint64_t prefault_step(struct store *store);

#endif
