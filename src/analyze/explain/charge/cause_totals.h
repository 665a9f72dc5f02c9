/* Adds up the time that is charged to each cause, and ranks the causes. */
#ifndef ETCH_ANALYZE_EXPLAIN_CHARGE_CAUSE_TOTALS_H
#define ETCH_ANALYZE_EXPLAIN_CHARGE_CAUSE_TOTALS_H

#include "analyze/explain/charge/functions.h"
#include "analyze/explain/track_lookup.h"

/* What tells one cause from another. Strings that do not apply are 0. */
struct cause_key {
    enum cause_kind kind;
    uint32_t named_row;    /* a span that gives the cause its name; or NONE */
    const char *collector; /* the name of a CAUSE_GC */
    enum gc_time gc_time;
    uint32_t awaited_row; /* or NONE */

    enum thread_activity reason;
    bool is_throttled;
    string_id call;
    track_id holder; /* for THREAD_LOCK; or NONE. Threads of one name are one holder. */
    string_id holder_span;
};

/* What one charge says of its cause, beyond the key. */
struct charge_detail {
    string_id target;   /* or 0 */
    track_id thread;    /* or NONE */
    uint32_t example;   /* or NONE */
    int64_t subject_ns; /* the duration of the slow span that the charge is for */
};

struct cause_leaders;

/* Start with `{.lookup = lookup}`. */
struct cause_totals {
    const struct track_lookup *lookup;
    struct causes causes;
    VECTOR(struct cause_leaders) leaders; /* one for each cause */
    struct map cause_index;
    struct map variant_index;  /* numbers the parts of a key that do not fit in one word */
    VECTOR(double) details_ns; /* the time of a cause with one file, socket or thread */
    struct map detail_index;
    struct sampled_stacks stacks;
};

/* Finds or adds the cause, and returns its index in `causes`. */
uint32_t cause_totals_find(struct cause_totals *totals, const struct cause_key *key);
/* Only the details of slow spans, whose time is positive, are kept. */
void cause_totals_note(struct cause_totals *totals, uint32_t cause, double extra_ns,
                       struct charge_detail detail);
/* The caller that is shown is that of the largest charge. NULL is the span explained. */
void cause_totals_note_caller(struct cause_totals *totals, uint32_t cause, double extra_ns,
                              const char *caller);
/* Drops the causes that are no more than rounding errors in a sum of `scale_ns`, sorts the rest and
 * gives them their shares. Frees all else. */
struct causes cause_totals_finish(struct cause_totals *totals, double scale_ns);

static inline void cause_totals_add(struct cause_totals *totals, uint32_t cause, double extra_ns) {
    totals->causes.items[cause].extra_ns += extra_ns;
}

#endif
