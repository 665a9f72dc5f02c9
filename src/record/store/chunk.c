#include "record/store/chunk.h"

#include "record/os/thread.h"

enum {
    /* After a file could not grow, this many old blocks are reused before the next try. */
    GROWTH_RETRY_BLOCKS = 64
};

static bool grow_file(struct store *store, uint64_t number, uint64_t serial) {
    if (serial < LOAD(&store->retry_serial)) {
        return false;
    }
    uint64_t wanted = lesser(number + store_prefault_blocks(store), store_useful_blocks(store));
    bool has_grown = store_reserve(store, number + 1, wanted) == 0;
    STORE(&store->retry_serial, has_grown ? 0 : serial + GROWTH_RETRY_BLOCKS);
    return has_grown;
}

/* A block that was never used, or NULL. */
static RARE struct block_header *claim_fresh(struct store *store, uint64_t serial) {
    uint64_t number = LOAD(&store->used_blocks);
    do {
        /* A closed store's count is past any mapping. */
        if (number >= store_useful_blocks(store) ||
            (number >= LOAD(&store->reserved_blocks) && !grow_file(store, number, serial))) {
            return NULL;
        }
        /* Marked before it counts, so that a blank block within a stream can only be damage. */
        COMPARE_SWAP(&store_block(store, number)->claim, &(uint64_t){0},
                     claim_of(0, BLOCK_RESETTING));
    } while (!COMPARE_SWAP(&store->used_blocks, &number, number + 1));
    struct file_header *header = store_header(store);
    COMPARE_SWAP(&header->state, &(uint64_t){FILE_UNUSED}, FILE_OPEN);
    raise_to(&header->length_bytes, (number + 1) * BLOCK_BYTES);
    return store_block(store, number);
}

static uint64_t advance_reuse_cursor(struct store *store, uint64_t first, uint64_t end) {
    uint64_t number = LOAD_RELAXED(&store->reuse_cursor);
    uint64_t next;
    do {
        next = number + 1 < end && number >= first ? number + 1 : first;
    } while (!COMPARE_SWAP(&store->reuse_cursor, &number, next));
    return next;
}

/* A parked chunk gets one more lap, since its events may be recent wherever it lies. A kept one is
 * taken only after two laps have found nothing else. */
static struct block_header *claim_oldest(struct store *store, struct chunk_request *request,
                                         uint64_t serial) {
    uint64_t end = store_used_blocks(store);
    uint64_t first = store_first_reused(store, end);
    raise_to(&store_header(store)->not_first_reused, ~first);
    for (uint64_t step = 0; step < 3 * (end - first); step++) {
        struct block_header *block = store_block(store, advance_reuse_cursor(store, first, end));
        uint64_t claim = LOAD(&block->claim);
        if (LOAD(&store->used_blocks) & STORE_CLOSED) {
            break; /* what lies there now is no claim, but whatever a late writer left */
        }
        enum block_state state = claim_state(claim);
        bool may_take =
            state == BLOCK_RETIRED || (state == BLOCK_KEPT && step >= 2 * (end - first));
        request->tried = (struct chunk){block, serial};
        if (state == BLOCK_PARKED) {
            COMPARE_SWAP(&block->claim, &claim, claim_of(claim_serial(claim), BLOCK_RETIRED));
        } else if (may_take &&
                   COMPARE_SWAP(&block->claim, &claim, claim_of(serial, BLOCK_RESETTING))) {
            return block;
        }
    }
    return NULL;
}

/* A reader must not pair an async begin that outlives these ends with a later one. */
static RARE void note_lost_ends(struct store *store, const struct block_header *block) {
    struct lost_ends *lost = &store_header(store)->lost_ends;
    FETCH_OR(&lost->names, block->async_names);
    raise_to(&lost->not_from_ticks, ~block->first_ticks);
    raise_to(&lost->until_ticks, block->last_ticks ? block->last_ticks : UINT64_MAX);
}

static void reset_block(struct store *store, struct chunk chunk,
                        const struct chunk_request *request, enum block_state state) {
    struct block_header *block = chunk.block;
    /* Pairs with the reads in live_read_block(): who sees anything new sees the new serial too. */
    FENCE_RELEASE();
    if (block->async_names) {
        note_lost_ends(store, block);
    }
    /* The events stay counted in the commit word throughout, so a kill at any point loses none. */
    uint64_t events = commit_events(LOAD_RELAXED(&block->commit));
    block->stable = events * COMMIT_ONE_EVENT + sizeof *block;
    STORE_RELAXED(&block->commit, block->stable);
    block->count_before = events;
    block->number = request->number;
    STORE_RELAXED(&block->sequence, request->sequence);
    block->stream_tag = store->stream_tag;
    block->first_ticks = request->first_ticks;
    block->last_ticks = 0;
    block->seal = 0;
    block->async_names = 0;
    block->flags = request->flags;
    if (state == BLOCK_NAMES) {
        memset(block + 1, 0, BLOCK_BYTES - sizeof *block);
    }
    STORE_RELEASE(&block->claim, claim_of(chunk.serial, state));
}

/* The housekeeper times its own visits, and is woken only if the writers outrun it. */
static RARE void call_for_housekeeping(struct store *store, uint64_t serial) {
    uint64_t wake_serial = LOAD(&store->wake_serial);
    if (serial >= wake_serial && COMPARE_SWAP(&store->wake_serial, &wake_serial, 2 * serial)) {
        doorbell_ring();
    }
}

struct chunk chunk_claim(struct store *store, struct chunk_request *request) {
    struct chunk chunk = {NULL, FETCH_ADD(&store->serial, 1) + 1};
    if (store_used_blocks(store) < store_useful_blocks(store)) {
        chunk.block = claim_fresh(store, chunk.serial);
    }
    if (LOAD_RELAXED(&store->is_reusing) != !chunk.block) {
        STORE_RELAXED(&store->is_reusing, !chunk.block);
    }
    if (!chunk.block && !(chunk.block = claim_oldest(store, request, chunk.serial))) {
        STORE(&store->retry_serial, 0); /* with nothing to reuse, growing is the only hope */
        return chunk;
    }
    reset_block(store, chunk, request, BLOCK_OWNED);
    /* Most often this sequence gets the next block too, and would wait for its header. */
    __builtin_prefetch((const char *)chunk.block + BLOCK_BYTES, 1);
    __builtin_prefetch((const char *)chunk.block + BLOCK_BYTES + 64, 1);
    if (UNLIKELY(chunk.serial >= LOAD_RELAXED(&store->wake_serial))) {
        call_for_housekeeping(store, chunk.serial);
    }
    return chunk;
}

/* A file that cannot grow gives up to a quarter of the blocks that it reuses to names. */
RARE struct block_header *chunk_claim_names_page(struct store *store) {
    struct chunk_request request = {0};
    struct chunk page = {NULL, FETCH_ADD(&store->serial, 1) + 1};
    FETCH_ADD(&store->name_blocks, 1);
    page.block = claim_fresh(store, page.serial);
    uint64_t used = store_used_blocks(store);
    if (!page.block &&
        FETCH_ADD(&store->reused_name_blocks, 1) < (used - store_first_reused(store, used)) / 4) {
        page.block = claim_oldest(store, &request, page.serial);
    }
    if (page.block) {
        reset_block(store, page, &request, BLOCK_NAMES);
    } else {
        FETCH_ADD(&store->name_blocks, -1);
    }
    return page.block;
}

RARE struct block_header *chunk_claim_index_page(struct store *store) {
    if (store_used_blocks(store) >= store_useful_blocks(store)) {
        return NULL;
    }
    struct chunk page = {NULL, FETCH_ADD(&store->serial, 1) + 1};
    page.block = claim_fresh(store, page.serial);
    if (page.block) {
        reset_block(store, page, &(struct chunk_request){0}, BLOCK_INDEX);
    }
    return page.block;
}

RARE void chunks_give_back(struct store *store, const struct chunk_request *request) {
    struct chunk tried = request->tried;
    if (tried.block && LOAD(&tried.block->claim) == claim_of(tried.serial, BLOCK_RESETTING)) {
        reset_block(store, tried, request, BLOCK_OWNED);
    }
    uint64_t end = store_used_blocks(store);
    for (uint64_t number = store_first_reused(store, end); number < end; number++) {
        struct block_header *block = store_block(store, number);
        uint64_t claim = LOAD(&block->claim);
        if (claim_holds_records(claim) && LOAD_RELAXED(&block->sequence) == request->sequence) {
            COMPARE_SWAP(&block->claim, &claim, claim_of(claim_serial(claim), BLOCK_RETIRED));
        }
    }
}
