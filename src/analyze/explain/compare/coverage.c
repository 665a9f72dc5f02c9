#include "analyze/explain/compare/coverage.h"

#include "base/bisect.h"
#include "base/sort.h"

struct edge {
    int64_t time_ns;
    uint32_t subject;
    bool is_end;
};

static bool edge_before(const void *a, const void *b, const void *context) {
    (void)context;
    return ((const struct edge *)a)->time_ns < ((const struct edge *)b)->time_ns;
}

static struct covered covered_until(const struct coverage_step *step, int64_t time_ns) {
    struct covered covered = step->before;
    int64_t since_ns = time_ns - step->time_ns;
    shares_add(&covered.shares, step->per_ns, (double)since_ns);
    covered.slow_ns += step->is_in_slow ? since_ns : 0;
    return covered;
}

struct coverage coverage_create(const struct subjects *subjects, const struct bursts *bursts) {
    VECTOR(struct edge) edges = {0};
    for (uint32_t i = 0; i < subjects->list.count; i++) {
        const struct subject *subject = &subjects->list.items[i];
        int64_t start_ns = subjects->trace->spans.start_ns[subject->row];
        VECTOR_PUSH(&edges, (struct edge){start_ns, i, false});
        VECTOR_PUSH(&edges, (struct edge){start_ns + time_max(subject->duration_ns, 1), i, true});
    }
    VECTOR_SORT(&edges, edge_before, NULL);

    struct coverage coverage = {0};
    VECTOR_RESERVE(&coverage.steps, edges.count);
    struct coverage_step step = {0};
    ptrdiff_t open_counts[2] = {0}; /* of typical subjects, and of slow ones */
    for (size_t i = 0; i < edges.count; i++) {
        struct edge edge = edges.items[i];
        const struct subject *subject = &subjects->list.items[edge.subject];
        int change = edge.is_end ? -1 : 1;
        step.before = covered_until(&step, edge.time_ns);
        step.time_ns = edge.time_ns;
        shares_add(&step.per_ns, bursts->of_subject[edge.subject],
                   change / (double)time_max(subject->duration_ns, 1));
        open_counts[subject->is_slow] += change;
        step.is_in_slow = open_counts[true] > 0;
        /* Rounding errors must not pile up over the long times in which nothing is open. */
        if (!step.is_in_slow) {
            step.per_ns.slow = step.per_ns.in_bursts = 0;
        }
        if (!step.is_in_slow && open_counts[false] == 0) {
            step.per_ns = (struct shares){0};
        }
        VECTOR_PUSH(&coverage.steps, step);
    }
    VECTOR_FREE(&edges);
    return coverage;
}

static struct covered coverage_until(const struct coverage *coverage, int64_t time_ns) {
    size_t passed =
        PARTITION_POINT(i, 0, coverage->steps.count, coverage->steps.items[i].time_ns <= time_ns);
    return passed ? covered_until(&coverage->steps.items[passed - 1], time_ns)
                  : (struct covered){0};
}

struct covered coverage_between(const struct coverage *coverage, int64_t from_ns, int64_t to_ns) {
    struct covered before = coverage_until(coverage, from_ns);
    struct covered covered = coverage_until(coverage, to_ns);
    shares_add(&covered.shares, before.shares, -1);
    covered.slow_ns -= before.slow_ns;
    return covered;
}

void coverage_free(struct coverage *coverage) {
    VECTOR_FREE(&coverage->steps);
}
