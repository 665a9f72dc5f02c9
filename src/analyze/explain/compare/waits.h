/* The wait between the two ends of links, for slow spans and for typical ones.
 *
 * A link counts if either end lies in an explained span: the queue that the span sat in before it
 * began, and the queues that it handed work to. */
#ifndef ETCH_ANALYZE_EXPLAIN_COMPARE_WAITS_H
#define ETCH_ANALYZE_EXPLAIN_COMPARE_WAITS_H

#include "analyze/explain/choose/subjects.h"

void waits_explain(const struct subjects *subjects, struct explanation *explanation);

/* Some formats can only say that one span led to another, and put the link at the first one's
 * start. Such a link waits from that span's end. */
int64_t link_sent_ns(const struct trace *trace, const struct link *link);

#endif
