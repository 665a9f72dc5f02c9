/* Compares two sets of runs, figure by figure, and decides a gate.
 *
 * The run is the unit: it gives one value for each figure, and is then forgotten. For every figure,
 * more is worse. A zeroed diff is empty. */
#ifndef ETCH_ANALYZE_DIFF_H
#define ETCH_ANALYZE_DIFF_H

#include "analyze/statistics.h"
#include "base/map.h"
#include "base/string_pool.h"

enum {
    /* With fewer on a side, even two sides that do not overlap at all are too often luck. */
    DIFF_MIN_RUNS = 4,
    DIFF_ADVISED_RUNS = 10,
};

enum side {
    SIDE_BASE,
    SIDE_NEW,
    SIDE_COUNT,
};

enum subject_kind {
    SUBJECT_SPAN,
    SUBJECT_ASYNC_SPAN,
    SUBJECT_COLLECTOR,
};

/* What a figure is about. */
struct subject {
    enum subject_kind kind;
    const char *name;
    const char *category;
};

enum metric_kind {
    METRIC_TIME,
    METRIC_TAIL_TIME, /* rests on the few slowest of a run, and so is the noisiest */
    METRIC_COUNT,
};

/* Metrics are told apart by address. */
struct metric {
    const char *key;
    const char *title;
    enum metric_kind kind;
};

/* In the order in which they are listed. */
enum verdict {
    VERDICT_SLOWER,
    VERDICT_FASTER,
    VERDICT_ADDED,
    VERDICT_REMOVED,
    VERDICT_UNSURE, /* no change was shown, and none was ruled out */
    VERDICT_SAME,   /* no change was shown, and the interval lies within the tolerance */
    VERDICT_COUNT,
};

struct figure {
    struct subject subject;
    const struct metric *metric;
    VECTOR(double) values[SIDE_COUNT]; /* one for each run that had it */

    /* Set by diff_decide(). What a missing side or too few runs leave open is NaN. */
    struct ratio_estimate estimate;
    enum verdict verdict;
    bool fails_gate;
    bool is_blind; /* unsure, and a regression of diff.blind_above could have been missed */
};

enum gate {
    GATE_PASSED,
    GATE_FAILED,
    GATE_NOTHING_IN_COMMON,
    GATE_TOO_FEW_RUNS,
    GATE_TOO_NOISY,
};

struct diff {
    size_t runs[SIDE_COUNT];
    VECTOR(struct figure) figures; /* after diff_decide(): by verdict, the largest change first */

    /* Set by diff_decide(). */
    enum gate gate;
    size_t runs_needed; /* on each side, for a gate that could not tell */
    size_t verdict_counts[VERDICT_COUNT];
    size_t blind_count;
    double blind_above;

    struct string_pool strings;
    struct map subject_index;
    struct map figure_index;
};

/* Gives one run's value of a figure. The caller counts the run in `runs`. */
void diff_add_value(struct diff *diff, enum side side, struct subject subject,
                    const struct metric *metric, double value);
/* Call once, after the last run. `tolerance` is the gate's limit, such as 0.05. */
void diff_decide(struct diff *diff, double tolerance);
void diff_free(struct diff *diff);

const char *verdict_name(enum verdict verdict);

#endif
