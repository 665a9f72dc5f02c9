#include "record/lead.h"

#include "record/clock.h"

enum {
    STEP_BLOCKS = 256, /* the control lock is let go between steps */
    /* How much of a stream stays in the resident set behind the writers. */
    RESIDENT_BLOCKS = 2048,
    LEAST_SLEEP_NS = 500000,
};

static void release_written_pages(struct store *store, uint64_t position) {
    struct lead *lead = &store->lead;
    if (position >= lead->released_blocks + 2 * RESIDENT_BLOCKS) {
        uint64_t count = position - RESIDENT_BLOCKS - lead->released_blocks;
        pages_release(store_block(store, lead->released_blocks), count * BLOCK_BYTES);
        lead->released_blocks += count;
    }
}

/* These two prepare from `start`, and return where they got to. */

static uint64_t prepare_fresh(struct store *store, uint64_t start, uint64_t end) {
    end = lesser(end, store_useful_blocks(store));
    if (end <= start) {
        return start;
    }
    if (store->has_file) {
        store_reserve(store, start + 1, end);
    }
    end = greater(start, lesser(end, LOAD(&store->reserved_blocks)));
    pages_fault_in(store_block(store, start), (end - start) * BLOCK_BYTES);
    return end;
}

/* On most laps no page has been written back since the last, and two of them tell. */
static uint64_t prepare_reused(struct store *store, uint64_t start, uint64_t end) {
    uint64_t ring_blocks = LOAD(&store->ring_blocks);
    uint64_t first = start % ring_blocks;
    uint64_t count = lesser(end - start, ring_blocks - first);
    uint64_t faults = system_fault_count();
    pages_fault_in(store_block(store, first + count / 2), 1);
    pages_fault_in(store_block(store, first + count - 1), 1);
    if (system_fault_count() != faults) {
        pages_fault_in(store_block(store, first), count * BLOCK_BYTES);
    }
    return start + count;
}

/* Waking a thread costs a writer as much as a thousand spans. So the housekeeper comes back by
 * itself when writers at their present pace have gone `blocks` on, and is woken only if they get
 * twice as far. */
static uint64_t plan_next_visit(struct store *store, uint64_t position, uint64_t blocks) {
    STORE(&store->wake_position, position + 2 * blocks);
    struct lead *lead = &store->lead;
    int64_t now_ns = clock_monotonic_ns();
    uint64_t passed_ns = (uint64_t)(now_ns - lead->visit_ns);
    uint64_t passed_blocks = position - lead->visit_position;
    lead->visit_ns = now_ns;
    lead->visit_position = position;
    return passed_blocks ? greater(passed_ns / passed_blocks * blocks, LEAST_SLEEP_NS) : UINT64_MAX;
}

uint64_t lead_keep(struct store *store) {
    uint64_t position = store_position(store);
    bool has_wrapped = LOAD(&store->ring_blocks) != 0;
    if (has_wrapped && !store->is_on_disk) {
        STORE(&store->wake_position, UINT64_MAX);
        return UINT64_MAX;
    }
    if (!store->is_ring) {
        release_written_pages(store, position);
    }
    uint64_t lead_blocks = store_lead_blocks(store);
    uint64_t goal = position + lead_blocks;
    uint64_t start = greater(store->lead.prepared_position, position);
    uint64_t end = lesser(goal, start + STEP_BLOCKS);
    if (start < end) {
        end = has_wrapped ? prepare_reused(store, start, end) : prepare_fresh(store, start, end);
        store->lead.prepared_position = end;
    }
    if (start < end && end < goal) {
        return 0;
    }
    /* Write-back comes with time and not with use, so a small ring needs no more visits. */
    return plan_next_visit(store, position, (has_wrapped ? MOST_LEAD_BLOCKS : lead_blocks) / 4);
}
