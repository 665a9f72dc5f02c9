/* The records of a collector's running and recent cycles.
 *
 * A record is used only while it is pinned, and is given to a new cycle only while it is not. A
 * running cycle holds a pin of its own. So a thread that is frozen with a pin keeps one record from
 * being reused, and delays nobody. */
#ifndef ETCH_RECORD_GC_HISTORY_H
#define ETCH_RECORD_GC_HISTORY_H

#include "record/gc/ledger.h"

enum {
    GC_RECORDS_PER_BLOCK = 16
};

struct gc_record {
    /* These three are set before the record is published, and then stay. */
    char kind[ETCH_GC_TEXT_BYTES];
    char cause[ETCH_GC_TEXT_BYTES];
    int64_t start_ns;

    bool has_ended;
    uint64_t heap_before_bytes;
    uint64_t heap_after_bytes;
    struct gc_ledger ledger;
};

/* A zeroed history is empty. Blocks are added when many cycles run at once, and stay. */
struct gc_history {
    uint64_t states[GC_RECORDS_PER_BLOCK];   /* the cycle's id, and the count of pins */
    uint64_t ended_at[GC_RECORDS_PER_BLOCK]; /* the latest id when its cycle ended */
    struct gc_history *next;
    struct gc_record records[GC_RECORDS_PER_BLOCK];
};

/* `record` is NULL if there is none to be had. */
struct gc_pin {
    struct gc_record *record;
    uint64_t *state;
    uint64_t *ended_at;
};

/* A cleared record for the cycle `id`, which nobody can find until it is published. */
INTERNAL struct gc_pin gc_history_claim(struct gc_history *history, uint64_t id);
/* The claim becomes the running cycle's own pin. */
INTERNAL void gc_history_publish(struct gc_pin pin, uint64_t id);
INTERNAL struct gc_pin gc_history_pin(struct gc_history *history, uint64_t id);
INTERNAL void gc_history_unpin(struct gc_pin pin);
/* Drops the pin of a cycle that has just ended, when `latest_id` is the one begun last. */
INTERNAL void gc_history_retire(struct gc_pin pin, uint64_t latest_id);
/* Frees the blocks that were added. */
INTERNAL void gc_history_free(struct gc_history *history);

#endif
