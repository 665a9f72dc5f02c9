/* --format prometheus, for `summary` and `gc`.
 *
 * A ring forgets its oldest events, so any sum over what it holds can fall. Those figures are
 * therefore gauges. Only the counts of lost events, which the trace keeps itself, are counters. */
#ifndef ETCH_CLI_PROMETHEUS_METRICS_H
#define ETCH_CLI_PROMETHEUS_METRICS_H

#include "cli/invocation.h"

struct gc_run;
struct summary;

#define PROMETHEUS_OPTION \
    { "format", 0, "FORMAT", "text, or prometheus for metrics" }

/* Refuses an unknown --format, and prometheus with an option whose result is not metrics. */
bool prometheus_check_options(struct invocation *invocation);
bool prometheus_is_wanted(const struct invocation *invocation);

void prometheus_print_summary(const struct summary *summary, const struct invocation *invocation);
void prometheus_print_gc(const struct gc_run *runs, size_t count);

#endif
