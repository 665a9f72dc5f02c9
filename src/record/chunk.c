#include "record/chunk.h"

#include "record/housekeeper.h"

bool chunk_move(struct chunk chunk, enum block_state from, enum block_state to) {
    uint64_t expected = claim_of(chunk.serial, from);
    return chunk.block && COMPARE_SWAP(&chunk.block->claim, &expected, claim_of(chunk.serial, to));
}

static struct chunk claim_fresh(struct store *store) {
    struct chunk chunk = {0};
    if (!LOAD(&store->ring_blocks) &&
        store_used_blocks(store) < 1 + store->most_chunks + LOAD(&store->name_blocks)) {
        chunk.block = store_take_fresh(store, &chunk.serial);
    }
    return chunk;
}

/* A parked chunk gets one more lap, since its events may be recent wherever it lies. A kept one is
 * taken only after two laps have found nothing else. */
static struct chunk claim_oldest(struct store *store, struct chunk_request *request) {
    /* A ring that cannot grow, on a full disk, goes round what it has. */
    if (!LOAD(&store->ring_blocks)) {
        COMPARE_SWAP(&store->ring_blocks, &(uint64_t){0}, store_used_blocks(store));
    }
    uint64_t ring_blocks = LOAD(&store->ring_blocks);
    for (uint64_t step = 0; step < 3 * ring_blocks; step++) {
        uint64_t serial = ring_blocks + FETCH_ADD(&store->hand, 1);
        uint64_t number = serial % ring_blocks;
        struct block_header *block = store_block(store, number);
        uint64_t claim = number == 0 ? 0 : LOAD(&block->claim); /* block 0 is the header */
        if (LOAD(&store->used_blocks) & STORE_CLOSED) {
            break; /* what lies there now is no claim, but whatever a late writer left */
        }
        enum block_state state = claim_state(claim);
        request->tried_serial = serial;
        if (state == BLOCK_PARKED) {
            COMPARE_SWAP(&block->claim, &claim, claim_of(claim_serial(claim), BLOCK_RETIRED));
        } else if ((state == BLOCK_RETIRED || (state == BLOCK_KEPT && step >= 2 * ring_blocks)) &&
                   COMPARE_SWAP(&block->claim, &claim, claim_of(serial, BLOCK_RESETTING))) {
            return (struct chunk){block, serial};
        }
    }
    return (struct chunk){0};
}

static void reset_chunk(const struct store *store, struct chunk chunk,
                        const struct chunk_request *request) {
    struct block_header *block = chunk.block;
    /* Pairs with the reads in live_read_block(): who sees anything new sees the new serial too. */
    FENCE_RELEASE();
    /* The events stay counted in the commit word throughout, so a kill at any point loses none. */
    uint64_t events = commit_events(LOAD_RELAXED(&block->commit));
    STORE_RELAXED(&block->commit, events * COMMIT_ONE_EVENT + sizeof *block);
    block->count_before = events;
    block->sequence = request->sequence;
    STORE_RELAXED(&block->lane, request->lane);
    block->stream_tag = store->stream_tag;
    STORE_RELEASE(&block->claim, claim_of(chunk.serial, BLOCK_OWNED));

    /* Most often this lane gets the next block too, and would wait for its header. */
    __builtin_prefetch((const char *)block + BLOCK_BYTES, 1);
    __builtin_prefetch((const char *)block + BLOCK_BYTES + 64, 1);
}

struct chunk chunk_claim(struct store *store, struct chunk_request *request) {
    struct chunk chunk = claim_fresh(store);
    if (!chunk.block && store->is_ring) {
        chunk = claim_oldest(store, request);
    }
    if (!chunk.block) {
        return chunk;
    }
    reset_chunk(store, chunk, request);

    uint64_t wake_position = LOAD_RELAXED(&store->wake_position);
    if (chunk.serial >= wake_position &&
        COMPARE_SWAP(&store->wake_position, &wake_position, 2 * chunk.serial) &&
        !housekeeper_wake()) {
        store_calibrate(store);
    }
    return chunk;
}

void chunks_give_back(struct store *store, const struct chunk_request *request) {
    for (uint64_t number = 1; store->is_ring && number < store_used_blocks(store); number++) {
        struct block_header *block = store_block(store, number);
        if (number < LOAD(&store->ring_blocks) &&
            LOAD(&block->claim) == claim_of(request->tried_serial, BLOCK_RESETTING)) {
            reset_chunk(store, (struct chunk){block, request->tried_serial}, request);
        }
        uint64_t claim = LOAD(&block->claim);
        if (claim_holds_records(claim) && LOAD_RELAXED(&block->lane) == request->lane) {
            COMPARE_SWAP(&block->claim, &claim, claim_of(claim_serial(claim), BLOCK_RETIRED));
        }
    }
}
