/* Hands out blocks, and takes them back. docs/chunk-protocol.md has the invariants.
 *
 * A chunk has one writer at a time, and changes hands only by a swap of its claim word. When no
 * fresh block is to be had, the reuse cursor goes round the old ones: all of a ring's, and the last
 * part of a stream's. */
#ifndef ETCH_RECORD_STORE_CHUNK_H
#define ETCH_RECORD_STORE_CHUNK_H

#include "record/store/store.h"

/* One use of a block. */
struct chunk {
    struct block_header *block; /* NULL for none */
    uint64_t serial;
};

/* What a new chunk's header is to say. */
struct chunk_request {
    uint32_t sequence;
    uint32_t flags;
    uint64_t number;
    uint64_t first_ticks;
    struct chunk tried; /* noted before each try for an old block */
};

/* An empty chunk in BLOCK_OWNED, or none. */
INTERNAL struct chunk chunk_claim(struct store *store, struct chunk_request *request);
/* An empty page in BLOCK_NAMES, or NULL. */
INTERNAL struct block_header *chunk_claim_names_page(struct store *store);
/* An empty page in BLOCK_INDEX, or NULL. It never takes the place of a chunk. */
INTERNAL struct block_header *chunk_claim_index_page(struct store *store);
/* Retires every block that a sequence holds, for one that has lost track of them. */
INTERNAL void chunks_give_back(struct store *store, const struct chunk_request *request);

/* Moves this use of the block from one state to another. False if it has been taken meanwhile. */
static inline bool chunk_move(struct chunk chunk, enum block_state from, enum block_state to) {
    uint64_t expected = claim_of(chunk.serial, from);
    return chunk.block && COMPARE_SWAP(&chunk.block->claim, &expected, claim_of(chunk.serial, to));
}

#endif
