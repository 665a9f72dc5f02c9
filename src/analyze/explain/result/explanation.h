/* What the slow spans of a name did that typical ones did not.
 *
 * Each instant of a span is charged to one cause, so the causes' extra times add up to the
 * difference of the two means. Texts are borrowed from the trace and the GC model. */
#ifndef ETCH_ANALYZE_EXPLAIN_RESULT_EXPLANATION_H
#define ETCH_ANALYZE_EXPLAIN_RESULT_EXPLANATION_H

#include "analyze/explain/result/cause.h"

enum {
    EXPLAIN_WORST_COUNT = 5,
    EXPLAIN_RELIABLE_SLOW_COUNT = 5, /* fewer slow spans than this are anecdotes */
};

/* The links from spans of one name to spans of another, that have an end in an explained span. */
struct link_wait {
    const char *from;
    const char *to;
    uint64_t slow_count;
    uint64_t typical_count;
    double slow_share; /* links for each slow span */
    double slow_ns;    /* the mean wait; NaN with no links */
    double typical_ns;
};

/* How long the explained spans waited to start, after the spans that caused them. */
struct start_wait {
    const char *from; /* the commonest cause; NULL if no link leads to an explained span */
    int64_t median_ns;
    int64_t slow_ns;    /* the mean of the longest 1% of the waits */
    const char *behind; /* what the thread did for most of those waits, or NULL */
    bool is_worse;      /* than the tail of the spans themselves */
};

enum relation {
    RELATION_EQUAL,
    RELATION_AT_LEAST,
    RELATION_AT_MOST,
};

/* A value, or a range of numbers, that the slow spans have more often than luck would give. */
struct telling_value {
    const char *key;  /* a path, such as "user.id" */
    const char *span; /* the descendant or linked span that has it; NULL for the explained one */
    enum relation relation;
    struct arg value;
    double slow_share;
    double typical_share;
    double time_share; /* of the slow spans' time, in those that have it; NaN for a range */
    double strength;   /* from 0 to 1; it is 1 if just the slow spans have it */
};

/* Spans that were open on other threads during the slow spans, and not during typical ones. */
struct concurrent_span {
    const char *name;
    const char *thread; /* the one that had most of that time */
    double slow_share;  /* the mean part of a span's time that they overlapped */
    double typical_share;
    uint32_t example; /* the row of one that overlapped the slowest span that any did */
};

/* One of two groups of durations that have few between them. */
struct hump {
    double share;
    int64_t median_ns;
};

struct worst_span {
    uint32_t row;
    int64_t duration_ns; /* so far, if it was still open */
    /* A window that holds it and the start of what held it up, counted from the trace's start. */
    int64_t from_ns;
    int64_t to_ns;
};

struct explanation {
    const char *name;
    size_t count; /* finished spans */
    size_t incomplete_count;
    int64_t oldest_open_ns; /* the age of the oldest that was still open at the end; or 0 */
    size_t slow_count;      /* with none, what follows median_ns is empty */
    size_t open_count;      /* slow spans that fired a trigger while they were still open */
    size_t typical_count;
    bool are_fired; /* the slow spans are those that fired a trigger */
    int64_t max_ns;
    int64_t median_ns;
    bool has_humps;
    struct hump humps[2];

    int64_t typical_ns; /* means; with no typical spans the slow ones are compared with 0 */
    int64_t slow_ns;
    int64_t extra_ns;
    bool has_tail; /* else there are no shares, values or concurrent spans */
    /* Less than the counts above if the trace was so large that a sample was examined. */
    size_t examined_slow_count;
    size_t examined_typical_count;
    double sampling_error;         /* about how far a share may then be from the true one */
    enum context_coverage context; /* the least that any slow span's process has */
    bool is_threadless;            /* some slow span is async, and so has no thread states */

    struct causes causes;           /* by share */
    VECTOR(struct link_wait) waits; /* by extra wait */
    struct start_wait start_wait;
    VECTOR(struct telling_value) values;          /* the most telling first */
    VECTOR(struct concurrent_span) meanwhile;     /* likewise */
    struct worst_span worst[EXPLAIN_WORST_COUNT]; /* the slowest first */
    size_t worst_count;

    struct arena texts;
};

struct explanations {
    struct explanation *items;
    size_t count;
};

void explanation_free(struct explanation *explanation);
void explanations_free(struct explanations *explanations);

/* Widens the window to the start of a span that held this one up, unless that would more than
 * double it. A window keeps what overlaps it in any case, but counts only what starts in it. */
void worst_span_include(struct worst_span *worst, const struct trace *trace, uint32_t culprit);
/* The span's track; for an async span, the thread that began it. */
track_id explain_home_track(const struct trace *trace, uint32_t row);
/* "=", ">=" or "<=". */
const char *relation_symbol(enum relation relation);
/* False if either number is NaN. */
bool relation_holds(enum relation relation, double number, double bound);

#endif
