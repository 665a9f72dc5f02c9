/* Tells whether something goes with being slow, when slow spans come in bursts and everything else
 * drifts.
 *
 * A burst is one observation, however many spans it has. It is compared with the spans near it in
 * time, itself included, so that a counter or a descriptor that changes slowly does not stand out
 * merely because the slow spans fell together. */
#ifndef ETCH_ANALYZE_EXPLAIN_COMPARE_BURSTS_H
#define ETCH_ANALYZE_EXPLAIN_COMPARE_BURSTS_H

#include "analyze/explain/choose/subjects.h"

/* How common something is in four groups of spans. A span's own shares are its weight in each. */
struct shares {
    double slow;
    double typical;
    double in_bursts;   /* the mean, over the bursts, of its share of the burst */
    double near_bursts; /* the same for the spans around each burst */
};

struct bursts {
    size_t count;
    struct shares *of_subject; /* by index in the subjects' list */
};

/* `is_left_out` may be NULL. Subjects that it marks get no shares. */
struct bursts bursts_find(const struct subjects *subjects, const bool *is_left_out);
void bursts_free(struct bursts *bursts);

/* Would luck give a share of `seen` in the bursts less than one time in 20, if `expected` were the
 * true one, and this many things were tried? */
bool bursts_are_telling(const struct bursts *bursts, double seen, double expected, double tries);

static inline void shares_add(struct shares *sum, struct shares part, double times) {
    sum->slow += part.slow * times;
    sum->typical += part.typical * times;
    sum->in_bursts += part.in_bursts * times;
    sum->near_bursts += part.near_bursts * times;
}

#endif
