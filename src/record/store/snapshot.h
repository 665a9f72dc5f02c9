/* Copies a running stream to a new trace. Under the control lock; returns 0 or -errno. */
#ifndef ETCH_RECORD_STORE_SNAPSHOT_H
#define ETCH_RECORD_STORE_SNAPSHOT_H

#include "record/store/store.h"

INTERNAL int snapshot_write(struct store *store, const char *path);
/* For a trigger: the newest chunks, to the next STEM.trigger-N.etch. Older snapshots make way, but
 * not the first, nor that of the longest span. It copies the store, or if that is NULL the file of
 * `descriptor`, whose content it does not trust. */
INTERNAL int snapshot_write_triggered(struct store *store, int descriptor, const char *base);

#endif
