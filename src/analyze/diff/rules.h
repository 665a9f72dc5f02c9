/* The gate's rules: did the new runs do the same work as the base, and was all of it recorded?
 * If not, their figures can look good for the wrong reason. A zeroed `rules` has seen no run. */
#ifndef ETCH_ANALYZE_DIFF_RULES_H
#define ETCH_ANALYZE_DIFF_RULES_H

#include "analyze/diff/diff.h"

enum rule {
    RULE_CRASHES,
    RULE_LOST_EVENTS,
    RULE_UNFINISHED,
    RULE_MISSING,
    RULE_LESS_WORK,
    RULE_COUNT,
};

struct run_outcome {
    const char *path;
    bool crashed;     /* a process was killed or never closed its trace, or the file is cut short */
    bool failed;      /* a process exited with a status other than 0 */
    bool lost_events; /* so its counts mean nothing */
};

/* What one run did under one name. */
struct name_work {
    uint64_t finished;
    uint64_t unfinished;
    uint64_t overdue;   /* unfinished, and far older than any that finished */
    double time_share;  /* of all the time that the run spent in spans */
    double count_share; /* of the run's finished spans */
};

struct violation {
    enum rule rule;
    const char *name; /* of the span; NULL if it is about whole runs */
    const char *message;
    bool is_allowed;
};

struct name_history {
    VECTOR(struct name_work) runs[SIDE_COUNT]; /* as in rules.runs; later ones did nothing */
};

struct renaming {
    const char *names[SIDE_COUNT];
};

struct rules {
    VECTOR(struct renaming) renamings;
    VECTOR(const char *) allowances;     /* RULE, NAME or RULE:NAME, where NAME may be a glob */
    VECTOR(struct violation) violations; /* set by rules_check(); by rule */

    VECTOR(struct run_outcome) runs[SIDE_COUNT];
    struct subject_table subjects;
    VECTOR(struct name_history) histories; /* by subject */
    struct arena texts;
};

/* Takes what --allow was given: a comma list of allowances, and of renamings as OLD=NEW. */
void rules_allow(struct rules *rules, const char *list);
/* What the new runs call a span that the base runs call `name`, and the other way round. */
const char *rules_new_name(const struct rules *rules, const char *name);
const char *rules_base_name(const struct rules *rules, const char *name);

void rules_add_run(struct rules *rules, enum side side, struct run_outcome outcome);
/* Adds to the side's latest run. */
void rules_add_work(struct rules *rules, enum side side, struct subject subject,
                    struct name_work work);
/* Call once, after the last run. Returns how many violations are not allowed. */
size_t rules_check(struct rules *rules, double tolerance);
void rules_free(struct rules *rules);

/* The word that --allow takes, such as "less-work". */
const char *rule_name(enum rule rule);

#endif
