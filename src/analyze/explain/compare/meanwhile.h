/* What other threads did during the slow spans, and not during typical ones.
 *
 * A name is measured by the part of a span's time that it overlaps. Counting the spans that it
 * overlaps at all would favour the slow ones merely for being long. */
#ifndef ETCH_ANALYZE_EXPLAIN_COMPARE_MEANWHILE_H
#define ETCH_ANALYZE_EXPLAIN_COMPARE_MEANWHILE_H

#include "analyze/explain/compare/bursts.h"

/* `read_ns` is how much time the trace covers. The explanation has its worst spans already. */
void meanwhile_explain(const struct subjects *subjects, const struct bursts *bursts,
                       int64_t read_ns, struct explanation *explanation);

#endif
