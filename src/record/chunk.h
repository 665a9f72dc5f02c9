/* Hands out chunks to lanes, and takes them back. docs/chunk-protocol.md has the invariants.
 *
 * A chunk has one writer at a time, and changes hands only by a swap of its claim word. A stream
 * and a ring differ only here: when no fresh block is left, a ring's hand goes round the old ones.
 */
#ifndef ETCH_RECORD_CHUNK_H
#define ETCH_RECORD_CHUNK_H

#include "record/store.h"

/* One use of a block. */
struct chunk {
    struct block_header *block; /* NULL for none */
    uint64_t serial;
};

/* An empty chunk in BLOCK_OWNED, or none. */
INTERNAL struct chunk chunk_claim(struct store *store, uint32_t lane, uint64_t sequence);
/* Moves this use of the block from one state to another. False if it has been taken meanwhile. */
INTERNAL bool chunk_move(struct chunk chunk, enum block_state from, enum block_state to);

#endif
