/* What part of the subjects' time a stretch covers, in O(log n) however many it overlaps. */
#ifndef ETCH_ANALYZE_EXPLAIN_COMPARE_COVERAGE_H
#define ETCH_ANALYZE_EXPLAIN_COMPARE_COVERAGE_H

#include "analyze/explain/compare/bursts.h"

struct covered {
    /* The part of a subject's time that is covered, averaged over each group. */
    struct shares shares;
    int64_t slow_ns; /* the time in which some slow span was open */
};

/* A time at which a subject starts or ends, and what holds until the next. */
struct coverage_step {
    int64_t time_ns;
    struct covered before;
    struct shares per_ns;
    bool is_in_slow;
};

struct coverage {
    VECTOR(struct coverage_step) steps;
};

struct coverage coverage_create(const struct subjects *subjects, const struct bursts *bursts);
struct covered coverage_between(const struct coverage *coverage, int64_t from_ns, int64_t to_ns);
void coverage_free(struct coverage *coverage);

#endif
