/* Copies a store to a new trace while its writers run. */
#ifndef ETCH_RECORD_SNAPSHOT_H
#define ETCH_RECORD_SNAPSHOT_H

#include "record/store.h"

/* The file appears whole or not at all. Returns 0 or -errno. Under the control lock. */
INTERNAL int snapshot_write(struct store *store, const char *path, uint64_t most_chunks);

#endif
