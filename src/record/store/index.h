/* Writes a stream's index, behind its writers. */
#ifndef ETCH_RECORD_STORE_INDEX_H
#define ETCH_RECORD_STORE_INDEX_H

#include "record/store/store.h"

/* Adds whole pages, for blocks before `end`. Under the control lock. */
INTERNAL void index_extend(struct store *store, uint64_t end);

#endif
