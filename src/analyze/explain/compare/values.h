/* The values that mark the slow spans, without those that only echo another. */
#ifndef ETCH_ANALYZE_EXPLAIN_COMPARE_VALUES_H
#define ETCH_ANALYZE_EXPLAIN_COMPARE_VALUES_H

#include "analyze/explain/compare/bursts.h"

void values_explain(const struct subjects *subjects, const struct bursts *bursts,
                    struct explanation *explanation);

#endif
