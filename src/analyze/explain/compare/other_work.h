/* The spans that may be listed as what other threads did meanwhile.
 *
 * What the explained spans usually do, and the spans around them, are their own story, which the
 * causes tell. A rare descendant is different: one request's rehash may hold up all the others. */
#ifndef ETCH_ANALYZE_EXPLAIN_COMPARE_OTHER_WORK_H
#define ETCH_ANALYZE_EXPLAIN_COMPARE_OTHER_WORK_H

#include "analyze/explain/choose/subjects.h"

typedef VECTOR(uint32_t) row_vector;

/* In order of start. Those of one name that lie in one subject do not overlap. */
row_vector other_work_find(const struct subjects *subjects);

#endif
