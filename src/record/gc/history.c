/* Finds, reuses and adds the records of cycles, without a lock. */
#include "record/gc/history.h"

#include "record/os/pages.h"

#include <errno.h>

enum {
    PIN_BITS = 20,
    PIN_MASK = (1 << PIN_BITS) - 1,
    /* A record is kept until this many cycles have begun after its own ended. */
    KEPT_CYCLES = 8,
    /* Bounds the memory, and the time of a search, if a collector never ends its cycles. */
    HISTORY_MOST_BLOCKS = 256,
};

static struct gc_pin history_pin_at(struct gc_history *block, size_t index) {
    return (struct gc_pin){&block->records[index], &block->states[index], &block->ended_at[index]};
}

/* The unpinned record whose cycle ended first, if that was long enough before `id` began. */
static struct gc_pin history_find_spare(struct gc_history *history, uint64_t id, uint64_t *state) {
    struct gc_pin spare = {0};
    uint64_t earliest = UINT64_MAX;
    for (struct gc_history *block = history; block; block = LOAD(&block->next)) {
        for (size_t i = 0; i < GC_RECORDS_PER_BLOCK; i++) {
            uint64_t seen = LOAD(&block->states[i]);
            uint64_t ended_at = LOAD(&block->ended_at[i]);
            bool is_spare = seen == 0 || ((seen & PIN_MASK) == 0 && ended_at + KEPT_CYCLES < id);
            if (is_spare && ended_at < earliest) {
                spare = history_pin_at(block, i);
                earliest = ended_at;
                *state = seen;
            }
        }
    }
    return spare;
}

static bool history_add_block(struct gc_history *history) {
    struct gc_history *last = history;
    for (size_t count = 1; LOAD(&last->next); count++) {
        if (count + 1 == HISTORY_MOST_BLOCKS) {
            return false;
        }
        last = LOAD(&last->next);
    }
    int saved_errno = errno;
    struct gc_history *block = pages_allocate(sizeof *block);
    struct gc_history *none = NULL;
    if (block && !COMPARE_SWAP(&last->next, &none, block)) {
        pages_free(block, sizeof *block); /* another thread added one first */
    }
    errno = saved_errno;
    return block != NULL;
}

struct gc_pin gc_history_claim(struct gc_history *history, uint64_t id) {
    for (;;) {
        uint64_t state = 0;
        struct gc_pin pin = history_find_spare(history, id, &state);
        if (!pin.record && !history_add_block(history)) {
            return pin;
        }
        /* One pin and the id 0, which no cycle has. This fails only if another thread got on. */
        if (pin.record && COMPARE_SWAP(pin.state, &state, 1)) {
            STORE(&pin.record->has_ended, false);
            STORE(&pin.record->heap_before_bytes, 0);
            STORE(&pin.record->heap_after_bytes, 0);
            gc_ledger_clear(&pin.record->ledger);
            return pin;
        }
    }
}

void gc_history_publish(struct gc_pin pin, uint64_t id) {
    /* Pairs with the exchange in gc_history_pin(), after which the record's texts are read. */
    STORE(pin.state, id << PIN_BITS | 1);
}

struct gc_pin gc_history_pin(struct gc_history *history, uint64_t id) {
    for (struct gc_history *block = history; block && id; block = LOAD(&block->next)) {
        for (size_t i = 0; i < GC_RECORDS_PER_BLOCK; i++) {
            uint64_t state = LOAD(&block->states[i]);
            while (state >> PIN_BITS == id) {
                if (COMPARE_SWAP(&block->states[i], &state, state + 1)) {
                    return history_pin_at(block, i);
                }
            }
        }
    }
    return (struct gc_pin){0};
}

void gc_history_unpin(struct gc_pin pin) {
    if (pin.record) {
        /* Pairs with the exchange in gc_history_claim(), after which the record is cleared. */
        FETCH_ADD(pin.state, (uint64_t)-1);
    }
}

void gc_history_retire(struct gc_pin pin, uint64_t latest_id) {
    STORE(pin.ended_at, latest_id);
    gc_history_unpin(pin);
}

void gc_history_free(struct gc_history *history) {
    for (struct gc_history *block = history->next; block;) {
        struct gc_history *next = block->next;
        pages_free(block, sizeof *block);
        block = next;
    }
}
