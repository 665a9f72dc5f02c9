/* How much of a large trace an excerpt may read, and how much there is to read at each time. */
#ifndef ETCH_ANALYZE_EXPLAIN_CHOOSE_EXCERPT_PLAN_H
#define ETCH_ANALYZE_EXPLAIN_CHOOSE_EXCERPT_PLAN_H

#include "analyze/explain/choose/duration_scan.h"
#include "model/types/time_ranges.h"

struct excerpt_plan {
    start_sample starts; /* of the whole trace, in order */
    double span_budget;  /* about how many to read */
    double most_spans;   /* how many it may take, if the sample would otherwise be rough */
    int64_t lookback_ns; /* how much to read before a bucket, for the links that lead into it */
    bool allows_outline;
};

/* Takes over the sample of a scan that counted every span. The plan's `starts` must be freed. */
struct excerpt_plan excerpt_plan_create(struct duration_scan *scan);
/* Sets the lookback, for links that were seen to wait up to this long. */
void excerpt_plan_look_back(struct excerpt_plan *plan, int64_t longest_wait_ns);

/* About how many spans start in the range. */
double excerpt_plan_count_spans(const struct excerpt_plan *plan, struct time_range range);
/* The time from which about so many spans start before this one. */
int64_t excerpt_plan_time_before(const struct excerpt_plan *plan, int64_t time_ns,
                                 size_t span_count);

#endif
