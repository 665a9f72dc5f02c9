/* What one run gives to a diff and to the gate's rules. */
#ifndef ETCH_ANALYZE_DIFF_RUN_H
#define ETCH_ANALYZE_DIFF_RUN_H

#include "analyze/diff/rules.h"
#include "gc/gc_model.h"

struct run {
    struct run_id id;
    const char *path;
    const struct trace *trace;
    const struct gc_model *gc;
};

/* Did it lose events, or end early? Such a run gives no sums, which would make it look fast. */
bool diff_run_is_partial(const struct trace *trace);
/* Tells the rules of the run, adds its figures of these metrics, and counts it. Returns false, and
 * does not count it, if it has no such figure. */
bool diff_add_run(struct diff *diff, struct rules *rules, metric_set metrics,
                  const struct run *run);

#endif
