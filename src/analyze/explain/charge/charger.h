/* What the parts that charge time share, and the charges that more than one of them makes. */
#ifndef ETCH_ANALYZE_EXPLAIN_CHARGE_CHARGER_H
#define ETCH_ANALYZE_EXPLAIN_CHARGE_CHARGER_H

#include "analyze/explain/charge/cause_totals.h"
#include "analyze/explain/charge/caused_work.h"
#include "analyze/explain/charge/interruptions.h"

/* What is worked out once for a trace, and serves every question. */
struct charge_sources {
    const struct track_lookup *lookup;
    struct interruptions *interruptions;
    struct caused_work caused;
};

/* Which explained span the time in hand belongs to, and how much it counts. */
struct attribution {
    uint32_t subject;   /* the row of the outermost explained span */
    int64_t subject_ns; /* the duration of the nearest one */
    double weight;      /* what a nanosecond counts towards the extra time */
    uint32_t awaited;   /* the caused span that the time lies in, or NONE */
    unsigned link_depth;
};

/* Time in a caused span, which is yet to be charged. */
struct awaited_work {
    struct attribution attribution;
    int64_t from_ns;
    int64_t to_ns;
};

/* The part of a thread's state, or of a wait for caused work, that lies in the stretch in hand. */
struct state_portion {
    const struct thread_state *state;
    int64_t duration_ns;
};

struct wait_portion {
    const struct caused_span *caused;
    int64_t from_ns;
    int64_t to_ns;
};

struct charger {
    const struct charge_sources *sources;
    const struct trace *trace;
    struct cause_totals totals;
    bool blames_gc;
    VECTOR(struct awaited_work) awaited;

    /* Kept only to be used again. */
    struct intervals hosts;
    VECTOR(struct state_portion) states;
    VECTOR(struct wait_portion) waits;
    occupant_vector occupants;
};

struct interrupted_time {
    int64_t gc_ns;
    int64_t suspended_ns;
};

/* `name` is that of the spans to be explained. */
struct charger charger_create(const struct charge_sources *sources, string_id name);
/* See cause_totals_finish(). */
struct causes charger_finish(struct charger *charger, double scale_ns);

/* A key of this kind, named after a span or NONE. */
struct cause_key charger_key(const struct attribution *attribution, enum cause_kind kind,
                             uint32_t named_row);
/* `example` may be NONE. */
void charger_add(struct charger *charger, const struct attribution *attribution, uint32_t cause,
                 double duration_ns, uint32_t example);
/* Charges what interrupted a stretch of a span, and returns how much that was. */
struct interrupted_time charger_add_interruptions(struct charger *charger,
                                                  const struct attribution *attribution,
                                                  uint32_t row, struct exposure exposure,
                                                  int64_t from_ns, int64_t to_ns);
/* Charges time in which the span's thread was in a state off the CPU. Returns the cause. */
uint32_t charger_add_state(struct charger *charger, const struct attribution *attribution,
                           uint32_t row, const struct thread_state *state, double duration_ns);

#endif
