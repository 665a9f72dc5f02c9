/* Copies a running session to a new trace. Under the control lock; returns 0 or -errno. */
#ifndef ETCH_RECORD_SNAPSHOT_H
#define ETCH_RECORD_SNAPSHOT_H

#include "record/store.h"

INTERNAL int snapshot_write(struct store *store, const char *path);
/* The newest chunks, to the first STEM.trigger-N.etch that is free. */
INTERNAL int snapshot_write_numbered(struct store *store, const char *base, uint64_t most_chunks);

#endif
