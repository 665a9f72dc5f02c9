/* The running figures of one cycle, or of all a collector's cycles.
 *
 * Any thread may add at any time. Each figure is one atomic word, and nothing waits for anything:
 * a thread that is frozen half way leaves figures that lag, never ones that block. */
#ifndef ETCH_RECORD_GC_LEDGER_H
#define ETCH_RECORD_GC_LEDGER_H

#include "format/gc_events.h"
#include "record/os/internal.h"

#include <etch/gc.h>

/* What tells one row of phases from another. */
struct gc_label {
    uint64_t hash; /* of the whole label and the kind; never 0 */
    unsigned kind;
    char text[ETCH_GC_TEXT_BYTES];
};

struct gc_phase_row {
    uint64_t hash; /* 0 while the row is free */
    bool has_label;
    struct gc_label label; /* written once, by whoever set the hash */
    int64_t count;
    int64_t total_ns;
    int64_t self_ns;
};

/* A zeroed ledger is empty. */
struct gc_ledger {
    int64_t cycles;
    int64_t forced_cycles;
    int64_t duration_ns;
    int64_t amounts[GC_AMOUNT_COUNT];
    int64_t pause_count;
    int64_t pause_total_ns;
    uint64_t pause_max_ns;
    int64_t phase_count;
    int64_t work_ns[GC_WORK_COUNT];
    int64_t pauses_ns[ETCH_GC_LIST_LENGTH];
    struct gc_phase_row phases[ETCH_GC_LIST_LENGTH];
};

/* Copies a text, or NULL, cutting it at a character's boundary. */
INTERNAL void gc_text_copy(char copy[ETCH_GC_TEXT_BYTES], const char *text);
INTERNAL void gc_label_set(struct gc_label *label, unsigned kind, const char *text);

/* Only while no other thread can reach the ledger. */
INTERNAL void gc_ledger_clear(struct gc_ledger *ledger);
INTERNAL void gc_ledger_add_cycle(struct gc_ledger *ledger, int64_t duration_ns, bool is_forced);
INTERNAL void gc_ledger_add_amount(struct gc_ledger *ledger, enum gc_amount amount, int64_t value);
INTERNAL void gc_ledger_add_pause(struct gc_ledger *ledger, int64_t duration_ns);
INTERNAL void gc_ledger_add_phase(struct gc_ledger *ledger, const struct gc_label *label,
                                  int64_t total_ns, int64_t self_ns);
/* Fills the fields from `cycles` on, in zeroed stats. */
INTERNAL void gc_ledger_read(const struct gc_ledger *ledger, etch_gc_stats *stats);

static inline enum gc_work gc_kind_work(uint64_t kind) {
    return (enum gc_work)(kind & ~(uint64_t)ETCH_GC_CONCURRENT);
}

#endif
