/* Finds the values that are more common among the slow spans than luck would make them.
 *
 * The candidates are the values that slow spans have, and for numbers also "at least" and "at most"
 * each of those. Typical spans are only counted against them, so memory grows with the slow spans
 * alone. A value on another span is compared only among the subjects that have such a span: that
 * the slow ones have it at all is for the causes to say. */
#ifndef ETCH_ANALYZE_EXPLAIN_COMPARE_VALUE_SEARCH_H
#define ETCH_ANALYZE_EXPLAIN_COMPARE_VALUE_SEARCH_H

#include "analyze/explain/compare/bursts.h"
#include "analyze/explain/compare/value_sources.h"

/* A value must be this much more common among the slow spans. */
#define LEAST_SHARE_DIFFERENCE 0.1

typedef VECTOR(struct telling_value) value_vector;

/* The most telling first. Their keys are kept in the arena. */
value_vector value_search(const struct subjects *subjects, const value_source_vector *sources,
                          const struct bursts *bursts, struct arena *arena);

#endif
