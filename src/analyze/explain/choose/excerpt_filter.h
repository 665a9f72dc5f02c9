/* The sink that fills a trace with an excerpt.
 *
 * Where the excerpt is read in outline, it keeps the sampled spans with all their descendants, the
 * collector's spans, and any other span that is long: a lock's holder, or what ran meanwhile. */
#ifndef ETCH_ANALYZE_EXPLAIN_CHOOSE_EXCERPT_FILTER_H
#define ETCH_ANALYZE_EXPLAIN_CHOOSE_EXCERPT_FILTER_H

#include "analyze/explain/choose/excerpt.h"
#include "model/table/trace.h"

struct excerpt_filter;

/* The arguments must outlive the filter. */
struct excerpt_filter *excerpt_filter_create(const struct excerpt *excerpt, struct trace *trace);
struct sink *excerpt_filter_sink(struct excerpt_filter *filter);
/* Did an outlined span cause work on another track? That work is then not whole, and the excerpt
 * must be read again with no outline. */
bool excerpt_filter_cut_links(const struct excerpt_filter *filter);
void excerpt_filter_free(struct excerpt_filter *filter);

#endif
