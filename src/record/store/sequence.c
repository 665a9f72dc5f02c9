#include "record/store/sequence.h"

#include "format/seal.h"
#include "record/os/clock.h"

enum {
    BLOCKED_NS = 5 * MILLISECOND_NS
};

/* Or each longjmp out of a move would cost the ring a block for good. */
static RARE void start_afresh(struct sequence *sequence) {
    chunks_give_back(sequence->store, &sequence->request);
    sequence->current = (struct chunk){0};
    sequence->previous = (struct chunk){0};
    sequence->is_blocked = false;
    sequence->is_moving = false;
}

static RARE void unpark(struct sequence *sequence) {
    if (chunk_move(sequence->current, BLOCK_PARKED, BLOCK_OWNED) ||
        chunk_move(sequence->current, BLOCK_RETIRED, BLOCK_OWNED)) {
        sequence->current.block->last_ticks = 0;
    } else {
        sequence->current = (struct chunk){0};
    }
    sequence->is_parked = false;
}

struct block_header *sequence_chunk(struct sequence *sequence) {
    if (UNLIKELY(LOAD_RELAXED(&sequence->store->is_halted))) {
        return NULL;
    }
    if (UNLIKELY(sequence->is_moving)) {
        start_afresh(sequence);
    }
    if (UNLIKELY(sequence->is_parked)) {
        unpark(sequence);
    }
    return sequence->is_blocked ? NULL : sequence->current.block;
}

static void seal_current(struct sequence *sequence, uint64_t ticks) {
    struct block_header *block = sequence->current.block;
    size_t used = block ? commit_used(LOAD_RELAXED(&block->commit)) : 0;
    if (used >= sizeof *block && used <= BLOCK_BYTES) {
        block->last_ticks = ticks;
        STORE_RELAXED(&block->seal, chunk_seal(block, used));
    }
}

/* The older chunk goes back first, so a sequence that has two can always get another. */
struct block_header *sequence_next_chunk(struct sequence *sequence, uint64_t ticks) {
    if (LOAD_RELAXED(&sequence->store->is_halted) ||
        (sequence->is_blocked && clock_ns_in(ticks - sequence->blocked_ticks) < BLOCKED_NS)) {
        return NULL;
    }
    sequence->is_moving = true;
    COMPILER_BARRIER();
    if (!sequence->is_blocked) {
        seal_current(sequence, ticks);
    }
    chunk_move(sequence->previous, BLOCK_KEPT, BLOCK_RETIRED);
    /* A skipped number tells a reader that records are missing, as when a chunk is overwritten. */
    sequence->request.number += sequence->is_blocked;
    sequence->request.first_ticks = ticks;
    struct chunk next = chunk_claim(sequence->store, &sequence->request);
    if (LIKELY(next.block)) {
        sequence->request.number++;
        sequence->previous = sequence->current;
        sequence->current = next;
        chunk_move(sequence->previous, BLOCK_OWNED, BLOCK_KEPT);
    } else if (sequence->current.block) {
        sequence->current.block->flags |= BLOCK_PRECEDES_DROPS;
    }
    sequence->is_blocked = !next.block;
    sequence->blocked_ticks = ticks;
    COMPILER_BARRIER();
    sequence->is_moving = false;
    return next.block;
}

RARE void sequence_park(struct sequence *sequence, uint64_t ticks) {
    if (sequence->is_parked || LOAD(&sequence->store->is_halted)) {
        return;
    }
    if (sequence->current.block) {
        sequence->current.block->flags |= BLOCK_HAS_THREAD_EXIT;
    }
    seal_current(sequence, ticks);
    chunk_move(sequence->previous, BLOCK_KEPT, BLOCK_RETIRED);
    chunk_move(sequence->current, BLOCK_OWNED, BLOCK_PARKED);
    sequence->is_parked = true;
}
