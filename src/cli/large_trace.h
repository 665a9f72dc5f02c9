/* Reads a trace for a subcommand that can take deferred spans, and reads it again for those.
 * model/table/deferral.h says what that means. A pipe cannot be read again, so none of its spans is
 * deferred. */
#ifndef ETCH_CLI_LARGE_TRACE_H
#define ETCH_CLI_LARGE_TRACE_H

#include "cli/invocation.h"
#include "model/table/deferral.h"

/* Fill in all of it, with an empty trace. */
struct large_trace {
    struct invocation *invocation;
    const char *const *paths;
    size_t path_count;
    struct trace *trace;
    struct deferral_rules rules; /* its least_rows is set from the limit on memory */
    /* Optional. Called after each pass. */
    void (*adjust)(struct catalog *catalog, const struct selection *selection);
};

/* For the first pass, with the trace's own sink. It is a deferral_reader. */
bool large_trace_read(void *large, struct sink *sink);
/* Before that, to have spans deferred. */
void large_trace_defer(struct large_trace *large);
/* Frees the trace. Returns `succeeded`, unless a later pass failed, and then it sets the error. */
bool large_trace_finish(struct large_trace *large, bool succeeded);

#endif
