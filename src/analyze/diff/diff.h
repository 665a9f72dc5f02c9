/* Compares two sets of runs, figure by figure, and decides a gate.
 *
 * The run is the unit: it gives one value for each figure, and is then forgotten. A zeroed diff is
 * empty. */
#ifndef ETCH_ANALYZE_DIFF_DIFF_H
#define ETCH_ANALYZE_DIFF_DIFF_H

#include "analyze/diff/metrics.h"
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

/* In a paired diff, the two runs of one position are a pair. */
struct run_id {
    enum side side;
    size_t position;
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

/* Numbers subjects from 0, in the order met, and owns their texts. A zeroed table is empty. */
struct subject_table {
    VECTOR(struct subject) subjects;
    struct string_pool strings;
    struct map index;
};

uint32_t subject_table_number(struct subject_table *table, struct subject subject);
void subject_table_free(struct subject_table *table);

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
    VECTOR(double) values[SIDE_COUNT];    /* one for each run that had it */
    VECTOR(size_t) positions[SIDE_COUNT]; /* of those runs, rising */

    /* Set by diff_decide(). What a missing side or too few runs leave open is NaN. */
    size_t compared_runs; /* the pairs, or the runs of the smaller side */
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
    bool is_paired;
    size_t runs[SIDE_COUNT];
    VECTOR(struct figure) figures; /* after diff_decide(): by verdict, the largest change first */

    /* Set by diff_decide(). */
    enum gate gate;
    size_t runs_needed; /* on each side, for a gate that could not tell */
    size_t verdict_counts[VERDICT_COUNT];
    size_t blind_count;
    double blind_above;

    struct subject_table subjects;
    struct map figure_index;
};

/* Gives one run's value of a figure. A side's runs come in order of position, and the caller
 * counts them in `runs`. */
void diff_add_value(struct diff *diff, struct run_id run, struct subject subject,
                    enum metric_id metric, double value);
/* Call once, after the last run. `tolerance` is the gate's limit, such as 0.05. With
 * `breaks_rule` (see rules.h), the gate fails whatever the figures say. */
void diff_decide(struct diff *diff, double tolerance, bool breaks_rule);
void diff_free(struct diff *diff);

const char *verdict_name(enum verdict verdict);

#endif
