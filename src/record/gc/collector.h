/* A collector, as the files behind <etch/gc.h> share it. */
#ifndef ETCH_RECORD_GC_H
#define ETCH_RECORD_GC_H

#include "record/gc/history.h"

enum {
    /* A cycle's token is its id and then its flags, so that they outlast its record. */
    GC_TOKEN_FLAG_BITS = 4,
    GC_TOKEN_FLAGS = (1 << GC_TOKEN_FLAG_BITS) - 1,
    GC_MAX_EVENT_VALUES = 8,
};

struct etch_gc {
    /* Set by etch_gc_create(). */
    char *name;
    uint64_t instance;
    unsigned flags;
    const etch_name *cycle_event;
    const etch_name *pause_event;
    const etch_name *phase_event;
    const etch_name *amounts_event;

    /* Any thread changes these, by atomic operations. */
    uint64_t last_id;
    uint64_t latest_token; /* the greatest whose record has been published */
    struct gc_ledger totals;
    struct gc_history history;
};

/* The values of an event. */
struct gc_values {
    etch_arg items[GC_MAX_EVENT_VALUES];
    size_t count;
    char flags_text[GC_FLAGS_TEXT_BYTES];
};

/* Starts with what every event has: its collector, its cycle, and flags besides the cycle's. */
INTERNAL void gc_values_start(struct gc_values *values, etch_gc_cycle cycle, unsigned flags);
/* Leaves out a text that is NULL or empty. */
INTERNAL void gc_values_add_text(struct gc_values *values, const char *key, const char *text);
INTERNAL void gc_values_add_number(struct gc_values *values, const char *key, int64_t number);

static inline uint64_t gc_cycle_id(etch_gc_cycle cycle) {
    return cycle.token >> GC_TOKEN_FLAG_BITS;
}

static inline unsigned gc_cycle_flags(etch_gc_cycle cycle) {
    return cycle.token & GC_TOKEN_FLAGS;
}

static inline struct gc_pin gc_cycle_pin(etch_gc_cycle cycle) {
    return gc_history_pin(&cycle.gc->history, gc_cycle_id(cycle));
}

#endif
