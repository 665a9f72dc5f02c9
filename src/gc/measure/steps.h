/* The steps that measure a draft once its items are sorted, in order. They know no dialect. */
#ifndef ETCH_GC_MEASURE_STEPS_H
#define ETCH_GC_MEASURE_STEPS_H

#include "gc/draft.h"

/* Divides each phase's exclusive time among the kinds of time and work, and notes which of it
 * held up a mutator. */
void gc_account_time(struct gc_draft *draft);
void gc_measure_allocation(struct gc_model *model);
/* The counts, sums and groups of each collector. */
void gc_sum_figures(struct gc_model *model);
/* Each collector's life, paused share, cost and MMU. */
void gc_measure_utilisation(struct gc_draft *draft);
void gc_give_verdicts(struct gc_model *model);
void gc_index_delays(struct gc_draft *draft);

#endif
