/* How long the explained spans waited to start. That is no part of their durations, but whoever
 * caused them waited for it too. */
#ifndef ETCH_ANALYZE_EXPLAIN_COMPARE_START_WAIT_H
#define ETCH_ANALYZE_EXPLAIN_COMPARE_START_WAIT_H

#include "analyze/explain/choose/subjects.h"

/* The explanation has its means already. */
void start_wait_explain(const struct subjects *subjects, struct explanation *explanation);

#endif
