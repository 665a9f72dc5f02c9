/* Reads the runs of a diff's two sides, one at a time. */
#ifndef ETCH_CLI_DIFF_SIDES_H
#define ETCH_CLI_DIFF_SIDES_H

#include "analyze/diff/regressions.h"
#include "cli/invocation.h"
#include "read/load.h"

/* The files of one run: a trace, and those that its forked processes left beside it. */
typedef VECTOR(const char *) run_files;

struct sides {
    metric_set metrics;
    struct diff diff;
    struct rules rules;
    struct regressions regressions;
    struct path_list files[SIDE_COUNT];
    VECTOR(run_files) runs[SIDE_COUNT];
};

/* The invocation's operands are BASE and NEW. Sets its error on failure. */
bool sides_read(struct sides *sides, struct invocation *invocation);
/* After diff_decide(): reads the runs again, if any span became slower. */
void sides_find_causes(struct sides *sides, const struct invocation *invocation);
void sides_free(struct sides *sides);

#endif
