/* The figures that one run gives to a diff. */
#ifndef ETCH_ANALYZE_DIFF_RUN_H
#define ETCH_ANALYZE_DIFF_RUN_H

#include "analyze/diff.h"
#include "gc/gc_model.h"

/* Did it lose events, or end early? Such a run gives its percentiles only, since its totals and
 * counts would make it look fast. */
bool diff_run_is_partial(const struct trace *run);
/* Adds the figures of its spans and collectors, and counts the run. Returns false, and does
 * neither, if it has no finished span and no collector. */
bool diff_add_run(struct diff *diff, enum side side, const struct trace *trace,
                  const struct gc_model *gc);

#endif
