/* What the slowest spans of a name did that typical ones did not.
 *
 * Slow is the slowest ceil(n / 100), and typical is the rest. Each instant of a span is charged to
 * one cause, so the causes' extra times add up to the difference of the two means. Results borrow
 * their texts from the trace and the GC model. */
#ifndef ETCH_ANALYZE_EXPLAIN_H
#define ETCH_ANALYZE_EXPLAIN_H

#include "gc/gc_model.h"
#include "model/selection.h"
#include "model/trace.h"

enum {
    EXPLAIN_WORST_COUNT = 5,
    EXPLAIN_RELIABLE_SLOW_COUNT = 5, /* fewer slow spans than this are anecdotes */
};

/* In order of precedence. */
enum cause_kind {
    CAUSE_GC,
    CAUSE_SUSPENDED,
    CAUSE_OFF_CPU,
    CAUSE_SPAN,
    CAUSE_SELF,
};

struct cause {
    enum cause_kind kind;
    /* The collector; the span that was off the CPU; the descendant; else the span explained. */
    const char *name;
    enum gc_time gc_time; /* of CAUSE_GC */
    const char *caller;   /* a descendant's parent, unless that is the span explained; or NULL */
    double extra_ns;      /* negative if the slow spans spent less on it */
    double share;         /* NaN if there is no extra time */
};

/* The links from spans of one name to spans of another, that have an end in an explained span. */
struct link_wait {
    const char *from;
    const char *to;
    uint64_t slow_count;
    uint64_t typical_count;
    double slow_ns; /* the mean wait; NaN with no links */
    double typical_ns;
};

enum relation {
    RELATION_EQUAL,
    RELATION_AT_LEAST,
    RELATION_AT_MOST,
};

/* A value, or a range of numbers, that the slow spans have more often than luck would give. */
struct telling_value {
    const char *key; /* a path, such as "user.id" */
    enum relation relation;
    struct arg value;
    double slow_share;
    double typical_share;
};

struct explanation {
    const char *name;
    size_t count; /* finished spans; with none, the rest is empty */
    size_t slow_count;
    size_t incomplete_count;
    int64_t typical_ns; /* means; a lone span is compared with 0 */
    int64_t slow_ns;
    int64_t extra_ns;
    VECTOR(struct cause) causes;         /* by share */
    VECTOR(struct link_wait) waits;      /* by extra wait */
    VECTOR(struct telling_value) values; /* the most telling first */
    uint32_t worst[EXPLAIN_WORST_COUNT]; /* rows, the slowest first */
    size_t worst_count;

    struct arena keys;
};

struct explanations {
    struct explanation *items;
    size_t count;
};

struct explainer;

/* `subjects` picks the spans to explain by thread, category and name; NULL picks them all. Causes
 * are sought in the whole trace. The arguments must outlive the explainer. */
struct explainer *explainer_create(const struct trace *trace, const struct gc_model *gc,
                                   const struct selection *subjects);
void explainer_free(struct explainer *explainer);

struct explanation explain_name(struct explainer *explainer, const char *name);
/* The names that lose the most time to their slow spans, the worst first. */
struct explanations explain_worst_tails(struct explainer *explainer, size_t max_count);
void explanation_free(struct explanation *explanation);
void explanations_free(struct explanations *explanations);

/* The span's track; for an async span, the thread that began it. */
track_id explain_home_track(const struct trace *trace, uint32_t row);
/* "gc", "suspended", "off_cpu", "span" or "self". */
const char *cause_kind_name(enum cause_kind kind);
/* Appends words for people: "gc pause (boehm)", "db > lock". */
void cause_describe(const struct cause *cause, struct text *text);
/* "=", ">=" or "<=". */
const char *relation_symbol(enum relation relation);

#endif
