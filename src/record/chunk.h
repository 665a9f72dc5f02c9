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

/* What a lane asks for a chunk with. */
struct chunk_request {
    uint32_t lane;
    uint64_t sequence;
    uint64_t tried_serial; /* noted before each try for an old block */
};

/* An empty chunk in BLOCK_OWNED, or none. */
INTERNAL struct chunk chunk_claim(struct store *store, struct chunk_request *request);
/* Retires every block that the lane holds, for one that has lost track of them. */
INTERNAL void chunks_give_back(struct store *store, const struct chunk_request *request);
/* Moves this use of the block from one state to another. False if it has been taken meanwhile. */
INTERNAL bool chunk_move(struct chunk chunk, enum block_state from, enum block_state to);

#endif
