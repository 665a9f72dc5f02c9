/* Gets a channel's chunk ready for a record: it says the time and whose the record is, and moves on
 * to the next chunk if there is no room. For a busy writer. */
#ifndef ETCH_RECORD_EVENT_DECLARE_H
#define ETCH_RECORD_EVENT_DECLARE_H

#include "record/state/writer.h"

/* Returns the place for `bytes` at this time on this track, or NULL. `track` is NULL for a note. */
INTERNAL char *channel_make_room(struct writer *writer, unsigned slot, struct track *track,
                                 size_t bytes, uint64_t ticks);

/* Says that all which the chunk holds is to be kept. */
static inline void channel_keep_all(struct channel *channel) {
    STORE_RELEASE(&channel->block->stable, LOAD_RELAXED(&channel->block->commit));
}

#endif
