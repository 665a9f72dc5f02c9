#include "record/state/epoch.h"

#include "record/os/thread.h"

/* Every writer reads it, so it has a cache line to itself. Never 0. */
__attribute__((aligned(64))) uint64_t etch_epoch_ = EPOCH_STEP;

static struct {
    int64_t readers;
    struct deferred_free *waiting;
} __attribute__((aligned(64))) reclamation;

RARE void epoch_advance(enum epoch_cause cause) {
    uint64_t epoch = epoch_now();
    uint64_t next;
    do {
        next = cause == EPOCH_OF_CHANGE
                   ? epoch + EPOCH_STEP
                   : epoch / EPOCH_STEP * EPOCH_STEP + (epoch + 1) % EPOCH_STEP;
    } while (!COMPARE_SWAP(&etch_epoch_, &epoch, next));
}

void epoch_reader_enter(void) {
    FETCH_ADD(&reclamation.readers, 1);
}

void epoch_reader_leave(void) {
    FETCH_ADD(&reclamation.readers, -1);
}

RARE void epoch_defer_free(struct deferred_free *deferred) {
    if (deferred) {
        deferred->epoch = epoch_next() - EPOCH_STEP;
        deferred->next = reclamation.waiting;
        reclamation.waiting = deferred;
    }
}

RARE void epoch_collect(uint64_t (*oldest_in_use)(void)) {
    if (!reclamation.waiting) {
        return;
    }
    /* Pairs with the compiler barrier in writer_become_busy(), so that events need no fence. */
    threads_barrier();
    uint64_t safe_epoch = LOAD(&reclamation.readers) > 0 ? 0 : oldest_in_use();
    for (struct deferred_free **link = &reclamation.waiting; *link;) {
        struct deferred_free *deferred = *link;
        if (deferred->epoch > safe_epoch) {
            link = &deferred->next;
        } else {
            *link = deferred->next;
            pages_free_deferred(deferred);
        }
    }
}

void epoch_reset_after_fork(void) {
    reclamation.readers = 0;
}
