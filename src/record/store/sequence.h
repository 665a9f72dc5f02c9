/* One writer's run of chunks in one store. It outlives its thread, and the next thread goes on in
 * the same chunk. Only its writer may call in. */
#ifndef ETCH_RECORD_STORE_SEQUENCE_H
#define ETCH_RECORD_STORE_SEQUENCE_H

#include "record/store/chunk.h"

struct sequence {
    struct store *store;
    struct chunk current;
    struct chunk previous;
    struct chunk_request request; /* for the next */
    bool is_moving; /* to the next; if an event finds it so, a longjmp has cut the move short */
    bool is_parked;
    bool is_blocked; /* it found no chunk at blocked_ticks, and drops events for a while */
    uint64_t blocked_ticks;
};

/* Ticks here are as files have them. */

/* The current chunk if it may be written to, or NULL. It takes a parked one back if it can. */
INTERNAL struct block_header *sequence_chunk(struct sequence *sequence);
/* Seals the current chunk, and returns an empty one whose time base is `ticks`; or NULL. */
INTERNAL struct block_header *sequence_next_chunk(struct sequence *sequence, uint64_t ticks);
/* Lets go of its chunks, as its thread ends. */
INTERNAL void sequence_park(struct sequence *sequence, uint64_t ticks);

/* After a stop the block is blank. A record written there would make rubbish of the commit word. */
static inline size_t chunk_room(const struct block_header *block) {
    size_t used = commit_used(LOAD_RELAXED(&block->commit));
    return used >= sizeof *block && used <= BLOCK_BYTES ? BLOCK_BYTES - used : 0;
}

/* The place of the next record, in a chunk that has `room`. */
static inline char *chunk_end(struct block_header *block, size_t room) {
    return (char *)block + BLOCK_BYTES - room;
}

/* Release: pairs with the reads in live_read_block(), so records are visible before their length.
 * It is also all that a crash needs: the kernel keeps the page. */
static inline void chunk_commit(struct block_header *block, uint64_t commit) {
    STORE_RELEASE(&block->commit, commit);
}

/* Commits records that are no events. */
static inline void chunk_commit_until(struct block_header *block, const void *end) {
    uint64_t events = commit_events(LOAD_RELAXED(&block->commit));
    chunk_commit(block, events * COMMIT_ONE_EVENT + (size_t)((const char *)end - (char *)block));
}

#endif
