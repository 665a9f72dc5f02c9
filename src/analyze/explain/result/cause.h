/* One thing that spans spent time on. Its texts are borrowed from the trace and the GC model. */
#ifndef ETCH_ANALYZE_EXPLAIN_RESULT_CAUSE_H
#define ETCH_ANALYZE_EXPLAIN_RESULT_CAUSE_H

#include "base/text.h"
#include "gc/gc_model.h"

enum {
    CAUSE_MAX_FUNCTIONS = 5,
    FUNCTION_MAX_CALLERS = 8,
    /* libetch measures what a thread did only in a gap between events that is this long. */
    SURELY_MEASURED_NS = 700000,
};

/* A function that has this part of a cause stands for all of it. */
#define WHOLE_CAUSE_SHARE 0.8

enum cause_kind {
    CAUSE_GC,
    CAUSE_SUSPENDED,
    CAUSE_OFF_CPU,
    CAUSE_QUEUED,  /* work that the span caused had not begun */
    CAUSE_UNKNOWN, /* the events inside the span were lost */
    CAUSE_SPAN,
    CAUSE_SELF,
};

struct cause_function {
    const char *name;
    const char *file; /* or NULL */
    uint32_t line;    /* or 0 */
    double extra_ns;
    double share;                              /* of all the extra time, as a cause's is */
    const char *callers[FUNCTION_MAX_CALLERS]; /* of its heaviest stack, innermost first */
    size_t caller_count;
};

/* Texts that do not apply, or are not known, are NULL. */
struct cause {
    enum cause_kind kind;
    /* The collector; the span that was suspended, off the CPU or lost events; what the receiving
     * thread did instead of the queued work, or NULL if it was in no span; the descendant; else the
     * span explained. */
    const char *name;
    double extra_ns;      /* negative if the slow spans spent less on it */
    double share;         /* NaN if there is no tail */
    double unmeasured_ns; /* the part of a span's own time that lay in shorter gaps */

    enum gc_time gc_time; /* of CAUSE_GC */
    const char *caller;   /* a descendant's parent, unless that is the span explained */
    /* The span on another track that the explained one had caused, and was waiting for. */
    const char *awaited;

    /* Of CAUSE_OFF_CPU. */
    enum thread_activity reason; /* THREAD_OFF_CPU if no more is known */
    bool is_throttled;
    const char *call;
    const char *target; /* the file or socket, if one had most of the time */
    const char *holder_span;

    /* The lock's holder, or the thread of the awaited work: the one that had most of the time. */
    const char *thread;
    /* The holder's span, the span that was ahead in the queue, or the awaited span, in the slowest
     * span that has this cause; or NONE. */
    uint32_t example;

    const char *file; /* where the named span begins in the source */
    uint32_t line;
    double page_faults;               /* extra ones, for each slow span; or NaN */
    struct cause_function *functions; /* most extra time first */
    size_t function_count;
    /* If no one function has its samples, the innermost that does with its callees; or NULL. */
    struct cause_function *common_caller;
};

/* A zeroed list is empty. */
struct causes {
    struct cause *items;
    size_t count;
    size_t capacity;
    struct arena arena; /* for the functions, and for texts that the trace does not hold */
};

void causes_free(struct causes *causes);

/* "gc", "suspended", "off_cpu", "queued", "unknown", "span" or "self". */
const char *cause_kind_name(enum cause_kind kind);
/* "cpu_wait", "lock", "io", "sleep", "blocked", or NULL. */
const char *cause_reason_name(const struct cause *cause);
/* Enough to matter to its time? */
bool cause_has_many_faults(const struct cause *cause);
/* Appends words for people: "gc pause (boehm)", "db > lock", "commit: fsync (wal.log)". */
void cause_describe(const struct cause *cause, struct text *text);
/* Appends the same without what may differ from run to run: the caller, the threads, the file or
 * socket, and the page faults. Causes of two traces can be matched by it. */
void cause_identify(const struct cause *cause, struct text *text);
/* Appends "insert_key() > rehash_table()". */
void cause_function_describe(const struct cause_function *function, struct text *text);

#endif
