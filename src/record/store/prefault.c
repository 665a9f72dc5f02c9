#include "record/store/prefault.h"

#include "record/os/clock.h"
#include "record/os/scheduler.h"
#include "record/store/index.h"

enum {
    STEP_BLOCKS = 256, /* the control lock is let go between steps */
    /* How much of a stream stays in the resident set behind the writers. */
    RESIDENT_BLOCKS = 2048,
    UNINDEXED_BLOCKS = RESIDENT_BLOCKS / 2,
    LEAST_SLEEP_NS = 500000,
};

static void index_written_blocks(struct store *store) {
    uint64_t used = store_used_blocks(store);
    if (store->has_file && !LOAD(&store->is_reusing) && used > UNINDEXED_BLOCKS) {
        index_extend(store, used - UNINDEXED_BLOCKS);
    }
}

static void release_written_pages(struct store *store) {
    struct prefault *prefault = &store->prefault;
    uint64_t used = store_used_blocks(store);
    if (used >= prefault->released_blocks + 2 * RESIDENT_BLOCKS) {
        uint64_t count = used - RESIDENT_BLOCKS - prefault->released_blocks;
        pages_release(store_block(store, prefault->released_blocks), count * BLOCK_BYTES);
        prefault->released_blocks += count;
    }
}

/* These two prepare up to `count` blocks, from `ahead` past the next one that writers will take.
 * They return how many they did. */

static uint64_t prepare_fresh(struct store *store, uint64_t ahead, uint64_t count) {
    uint64_t start = store_used_blocks(store) + ahead;
    uint64_t end = lesser(start + count, store_useful_blocks(store));
    if (end <= start) {
        return 0;
    }
    if (store->has_file) {
        store_reserve(store, start + 1, end);
    }
    end = greater(start, lesser(end, LOAD(&store->reserved_blocks)));
    pages_fault_in(store_block(store, start), (end - start) * BLOCK_BYTES);
    return end - start;
}

/* On most laps no page has been written back since the last, and two of them tell. */
static uint64_t prepare_reused(struct store *store, uint64_t ahead, uint64_t count) {
    uint64_t end = store_used_blocks(store);
    uint64_t first = store_first_reused(store, end);
    if (first >= end) {
        return 0;
    }
    uint64_t next = greater(LOAD(&store->reuse_cursor) + 1, first);
    uint64_t start = first + (next - first + ahead) % (end - first);
    count = lesser(count, end - start);
    struct usage_record before;
    struct usage_record after;
    scheduler_read_counts(&before);
    pages_fault_in(store_block(store, start + count / 2), 1);
    pages_fault_in(store_block(store, start + count - 1), 1);
    scheduler_read_counts(&after);
    if (after.page_faults != before.page_faults) {
        pages_fault_in(store_block(store, start), count * BLOCK_BYTES);
    }
    return count;
}

/* Waking a thread costs a writer as much as a thousand spans. So the housekeeper comes back by
 * itself when writers at their present pace have gone `blocks` on, and is woken only if they get
 * twice as far. */
static uint64_t plan_next_visit(struct store *store, uint64_t serial, uint64_t blocks) {
    STORE(&store->wake_serial, serial + 2 * blocks);
    struct prefault *prefault = &store->prefault;
    int64_t now_ns = clock_monotonic_ns();
    uint64_t passed_ns = (uint64_t)(now_ns - prefault->visit_ns);
    uint64_t passed_blocks = serial - prefault->visit_serial;
    prefault->visit_ns = now_ns;
    prefault->visit_serial = serial;
    return passed_blocks ? greater(passed_ns / passed_blocks * blocks, LEAST_SLEEP_NS) : UINT64_MAX;
}

RARE uint64_t prefault_step(struct store *store) {
    uint64_t serial = LOAD(&store->serial);
    bool is_reusing = LOAD(&store->is_reusing);
    if (store->is_halted || (is_reusing && store->file_system == FILE_SYSTEM_MEMORY)) {
        STORE(&store->wake_serial, UINT64_MAX);
        return UINT64_MAX;
    }
    if (!store->is_ring) {
        index_written_blocks(store); /* first, while reading their headers costs no fault */
        release_written_pages(store);
    }
    uint64_t distance = store_prefault_blocks(store);
    uint64_t ahead = greater(store->prefault.prepared_serial, serial) - serial;
    /* Every step costs system calls, so it waits until there is a fair amount to do. */
    if (ahead <= distance - distance / 8) {
        uint64_t count = lesser(distance - ahead, STEP_BLOCKS);
        count =
            is_reusing ? prepare_reused(store, ahead, count) : prepare_fresh(store, ahead, count);
        store->prefault.prepared_serial = serial + ahead + count;
        if (count > 0 && ahead + count < distance) {
            return 0;
        }
    }
    /* Write-back comes with time and not with use, so a small ring needs no more visits. */
    return plan_next_visit(store, serial, (is_reusing ? MOST_PREFAULT_BLOCKS : distance) / 4);
}
