/* The summary of a trace that is in memory already, for those who need its columns too. */
#ifndef ETCH_ANALYZE_TRACE_SUMMARY_H
#define ETCH_ANALYZE_TRACE_SUMMARY_H

#include "analyze/summary.h"
#include "model/trace.h"

/* The rows' ids are those of the trace's catalog; the summary's own stays empty. */
struct summary *trace_summarise(const struct trace *trace, bool by_caller);

#endif
