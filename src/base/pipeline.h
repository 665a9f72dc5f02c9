/* Two stages of work on two cores: one fills slots, and the other empties them in the same order.
 */
#ifndef ETCH_BASE_PIPELINE_H
#define ETCH_BASE_PIPELINE_H

#include <stdbool.h>
#include <stddef.h>

struct pipeline {
    void *context;
    size_t slot_count; /* at least 2; the slots themselves are the caller's, and are used in turn */
    /* Runs on either thread, one call at a time, and may read the slot before this one. Returns
     * whether more will follow. */
    bool (*produce)(void *context, size_t slot);
    /* Runs on the caller's thread, once for each call of produce. */
    void (*consume)(void *context, size_t slot);
};

/* Work that fits in one slot starts no thread, and the work is done even if none can be started. */
void pipeline_run(const struct pipeline *pipeline);

#endif
