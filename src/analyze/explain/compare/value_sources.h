/* The spans whose values can mark a subject: itself, its descendants, the work that it caused, and
 * the spans that caused it.
 *
 * Of several with one name, only the longest counts. Otherwise a span that is slow because it has
 * many children would have every value. */
#ifndef ETCH_ANALYZE_EXPLAIN_COMPARE_VALUE_SOURCES_H
#define ETCH_ANALYZE_EXPLAIN_COMPARE_VALUE_SOURCES_H

#include "analyze/explain/choose/subjects.h"

struct value_source {
    uint32_t subject; /* its index in the subjects' list */
    uint32_t row;
};

typedef VECTOR(struct value_source) value_source_vector;

/* Only those that have values. */
value_source_vector value_sources_find(const struct subjects *subjects);

#endif
