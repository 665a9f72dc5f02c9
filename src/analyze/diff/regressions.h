/* Where the extra time went in the spans that a diff found slower, by explain's causes.
 * Only a decided diff can say which spans those are, so the runs are read a second time. */
#ifndef ETCH_ANALYZE_DIFF_REGRESSIONS_H
#define ETCH_ANALYZE_DIFF_REGRESSIONS_H

#include "analyze/diff/rules.h"
#include "analyze/explain.h"

/* Texts that do not apply are NULL. */
struct cause_change {
    const char *label; /* for people, and the same in every run */
    const char *kind;
    const char *name;
    const char *reason;
    const char *call;
    double mean_ns[SIDE_COUNT]; /* in a span */
    double share;               /* of the extra time; NaN if a span takes no longer */
};

/* One run's spans of a name. */
struct run_breakdown {
    double count;
    double mean_ns;
    VECTOR(double) cause_ns; /* as regression.causes were before regressions_finish() */
};

struct regression {
    const char *name;
    bool is_slow_only; /* only the tail became slower, so only the slowest spans are compared */
    bool is_cpu_only;  /* only CPU time became slower, so waits are left out */

    /* Set by regressions_finish(): means over the runs. */
    double count[SIDE_COUNT];
    double mean_ns[SIDE_COUNT];
    VECTOR(struct cause_change) causes; /* the most extra time first */

    VECTOR(struct run_breakdown) runs[SIDE_COUNT];
};

/* A zeroed list is empty. */
struct regressions {
    VECTOR(struct regression) list;
    struct string_pool texts;
    struct map cause_index; /* (regression, label) */
};

/* Picks the few names that lost the most time. They are borrowed from the diff. */
void regressions_choose(struct regressions *regressions, const struct diff *diff);
/* `subjects` picks the spans, and the trace holds all that may have delayed them. */
void regressions_add_run(struct regressions *regressions, const struct rules *rules, enum side side,
                         const struct trace *trace, const struct selection *subjects);
void regressions_finish(struct regressions *regressions);
void regressions_free(struct regressions *regressions);

static inline double cause_change_extra_ns(const struct cause_change *cause) {
    return cause->mean_ns[SIDE_NEW] - cause->mean_ns[SIDE_BASE];
}

#endif
