#include "analyze/explain/choose/excerpt_plan.h"

#include "base/bisect.h"
#include "base/sort.h"

#include <math.h>

enum {
    /* A span costs some fifty times as much to read and explain as to scan. */
    EXCERPT_ONE_IN = 250,
    MIN_EXCERPT_SPANS = 150000,
    MAX_EXCERPT_SPANS = 3000000,
    MAX_GROWTH = 8,
    MAX_LOOKBACK_SPANS = 50000,
    LOOKBACK_PER_WAIT = 2,
};

static bool time_before(const void *a, const void *b, const void *context) {
    (void)context;
    return *(const int64_t *)a < *(const int64_t *)b;
}

struct excerpt_plan excerpt_plan_create(struct duration_scan *scan) {
    double span_budget = fmax((double)scan->span_count / EXCERPT_ONE_IN, MIN_EXCERPT_SPANS);
    struct excerpt_plan plan = {
        .starts = scan->starts,
        .span_budget = fmin(span_budget, MAX_EXCERPT_SPANS),
        .most_spans = fmin(MAX_GROWTH * span_budget, MAX_EXCERPT_SPANS),
    };
    scan->starts = (start_sample){0};
    VECTOR_SORT(&plan.starts, time_before, NULL);
    return plan;
}

/* A rare link, such as a timer's, may wait for most of the trace. */
void excerpt_plan_look_back(struct excerpt_plan *plan, int64_t longest_wait_ns) {
    const start_sample *starts = &plan->starts;
    double most_ns = 0;
    if (starts->count) {
        double trace_ns = (double)(*VECTOR_LAST(starts) - starts->items[0]);
        most_ns = trace_ns * MAX_LOOKBACK_SPANS / (double)(starts->count << START_SAMPLE_BITS);
    }
    plan->lookback_ns = (int64_t)fmin(fmin(LOOKBACK_PER_WAIT * (double)longest_wait_ns, most_ns),
                                      (double)TIME_LIMIT_NS);
}

static size_t count_starts_before(const start_sample *starts, int64_t time_ns) {
    return PARTITION_POINT(i, 0, starts->count, starts->items[i] < time_ns);
}

double excerpt_plan_count_spans(const struct excerpt_plan *plan, struct time_range range) {
    size_t sampled = count_starts_before(&plan->starts, range.to_ns) -
                     count_starts_before(&plan->starts, range.from_ns);
    return (double)(sampled << START_SAMPLE_BITS);
}

int64_t excerpt_plan_time_before(const struct excerpt_plan *plan, int64_t time_ns,
                                 size_t span_count) {
    size_t wanted = span_count >> START_SAMPLE_BITS;
    size_t before = count_starts_before(&plan->starts, time_ns);
    if (before == 0) {
        return time_ns;
    }
    return plan->starts.items[before > wanted ? before - wanted - 1 : 0];
}
