#include "record/grace.h"

#include "record/system.h"
#include "record/writer.h"

/* Every writer reads it, so it has a cache line to itself. Never 0, which is a closed gate. */
__attribute__((aligned(64))) uint64_t etch_epoch_ = EPOCH_STEP;

static struct {
    int64_t guests;
    struct retiree *retired;
} __attribute__((aligned(64))) grace;

void epoch_advance(void) {
    FETCH_ADD(&etch_epoch_, EPOCH_STEP);
    writers_close_gates();
}

void epoch_nudge(void) {
    uint64_t epoch = epoch_now();
    while (!COMPARE_SWAP(&etch_epoch_, &epoch,
                         epoch / EPOCH_STEP * EPOCH_STEP + (epoch + 1) % EPOCH_STEP)) {
    }
    writers_close_gates();
}

void grace_enter(void) {
    FETCH_ADD(&grace.guests, 1);
}

void grace_leave(void) {
    FETCH_ADD(&grace.guests, -1);
}

void grace_retire(struct retiree *retiree) {
    if (retiree) {
        retiree->epoch = epoch_next() - EPOCH_STEP;
        retiree->next = grace.retired;
        grace.retired = retiree;
    }
}

void grace_collect(void) {
    if (!grace.retired) {
        return;
    }
    /* Pairs with the compiler barrier in writer_try_enter(), so that events need no fence. */
    system_barrier();
    uint64_t safe_epoch = LOAD(&grace.guests) > 0 ? 0 : writers_oldest_epoch();
    for (struct retiree **link = &grace.retired; *link;) {
        struct retiree *retiree = *link;
        if (retiree->epoch > safe_epoch) {
            link = &retiree->next;
            continue;
        }
        *link = retiree->next;
        if (retiree->release) {
            retiree->release(retiree);
        }
        pages_free(retiree, retiree->bytes);
    }
}

void grace_reset_after_fork(void) {
    grace.guests = 0;
}
