/* One writer's run of chunks in one session.
 *
 * Before a record, the lane says whatever a reader of this chunk alone would not know: the high
 * half of the time, the track, and the track's open spans. A lane outlives its thread, and the next
 * thread goes on in the same chunk. Only a busy writer that knows the epoch may call in. */
#ifndef ETCH_RECORD_LANE_H
#define ETCH_RECORD_LANE_H

#include "record/chunk.h"
#include "record/track.h"

struct writer;

#define LANE_NO_TRACK UINT64_MAX

struct lane {
    struct session *session; /* NULL if the slot is empty */
    uint64_t session_epoch;
    unsigned slot;
    struct store *store; /* NULL until the first event */
    struct chunk current;
    struct chunk previous;
    struct chunk_request request; /* for the next */
    bool is_moving; /* to the next; if an event finds it so, a longjmp has cut the move short */
    uint64_t declared_fiber; /* the track that a reader is on, or LANE_NO_TRACK */
    uint64_t ticks_high;     /* as last declared, or more than 32 bits */
    bool is_on_fiber;        /* the last track that it declared was one, forgotten or not */
    bool is_parked;
    bool is_blocked; /* it found no chunk at blocked_ticks, and drops events for a while */
    uint64_t blocked_ticks;
};

/* The most that one event may ask for: an empty chunk has this much after all that it declares. */
#define LANE_MOST_BYTES                                       \
    (BLOCK_BYTES - sizeof(struct block_header) - WORD_BYTES - \
     2 * (sizeof(struct track_record) + STATE_MOST_BYTES))

/* Room for records of `track`, which is the writer's own or its fiber; or NULL. */
INTERNAL uint64_t *lane_reserve(struct lane *lane, struct writer *writer, struct track *track,
                                size_t bytes, uint64_t ticks);
/* Makes the next record say again what the track is, after a reader may have lost the thread. */
INTERNAL void lane_forget(struct lane *lane, struct track *track);
/* Lets go of its chunks, as its thread ends. The next event takes the last one back if it can. */
INTERNAL void lane_park(struct lane *lane);

/* After a stop the block is blank. A record written there would make rubbish of the commit word. */
static inline bool block_has_room(size_t used, size_t bytes) {
    return used >= sizeof(struct block_header) && used + bytes <= BLOCK_BYTES;
}

/* What lane_reserve() gives when there is room and nothing needs declaring; else NULL. */
static inline uint64_t *lane_reserve_at_once(const struct lane *lane, const struct track *track,
                                             size_t bytes, uint64_t ticks) {
    struct block_header *block = lane->current.block;
    if (!block || lane->is_parked || lane->is_blocked || lane->ticks_high != ticks >> 32 ||
        lane->declared_fiber != track->fiber) {
        return NULL;
    }
    size_t used = commit_used(LOAD_RELAXED(&block->commit));
    return block_has_room(used, bytes) ? (uint64_t *)((char *)block + used) : NULL;
}

/* Release: pairs with the reads in live_read_block(), so records are visible before their length.
 * It is also all that a crash needs: the kernel keeps the page. */
static inline void block_commit(struct block_header *block, size_t bytes, bool counts) {
    STORE_RELEASE(&block->commit,
                  LOAD_RELAXED(&block->commit) + bytes + (counts ? COMMIT_ONE_EVENT : 0));
}

#endif
