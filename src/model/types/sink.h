/* What the builder hands on: paired, nested, repaired and selected events.
 *
 * A track's spans open in order of start, parents first, though tracks come in any order. A child
 * may outlast its parent, and siblings may overlap, where the source says so. Any callback may be
 * NULL, and the builder then saves the work. Values are valid only during a call. */
#ifndef ETCH_MODEL_SINK_H
#define ETCH_MODEL_SINK_H

#include "model/types/context.h"

/* These share a word with enum event_flags. */
enum span_flags {
    SPAN_INSTANT = 1 << 4,     /* a point in time: duration 0, and no part of span statistics */
    SPAN_OPEN_AT_END = 1 << 5, /* incomplete because its source ended while it was open */
    SPAN_IS_LINKED = 1 << 8,   /* a link may lead to it or from it; known only in span_close */
};

/* Who began and ended an async span, and under which id. */
struct async_origin {
    struct event_id id;
    track_id begin_thread;
    track_id end_thread; /* NONE if it never ended */
};

struct span {
    track_id track;
    string_id category;
    string_id name;
    unsigned flags;
    uint32_t handle; /* what span_open returned; NONE if there is no span_open */
    uint32_t parent; /* the handle of the nearest selected ancestor, or NONE */
    uint32_t depth;  /* how many selected ancestors it has */
    int64_t start_ns;

    /* Known only in span_close. All three times are UNKNOWN for an incomplete span. */
    int64_t duration_ns;
    int64_t self_ns; /* not covered by any child, selected or not, nor by a loss */
    int64_t cpu_ns;  /* UNKNOWN if it was not measured */
    struct arg_list args;
    const struct async_origin *async; /* NULL unless it was paired by id */
};

/* A finished span that has no CPU time, as a fork gets it. */
struct plain_span {
    string_id category;
    string_id name;
    int64_t start_ns;
    int64_t duration_ns;
    int64_t self_ns;
};

struct sample {
    track_id track;
    int64_t time_ns;
    struct arg value; /* ARG_INT, ARG_UINT or ARG_DOUBLE; ARG_NULL for a number that was not one */
};

/* Span `from` caused span `to`. */
struct link {
    uint32_t from;
    uint32_t to;
    int64_t from_ns;
    int64_t to_ns;
    string_id category;
    string_id name;
};

struct object {
    track_id thread; /* of its first event */
    string_id category;
    string_id type;
    struct event_id id;
    int64_t created_ns; /* UNKNOWN if the trace began later */
    int64_t deleted_ns; /* UNKNOWN if the trace ended first */
};

struct snapshot {
    uint32_t object; /* objects are numbered from 0 in the order they were handed on */
    track_id thread;
    string_id type; /* the object's, or one derived from it */
    unsigned flags;
    int64_t time_ns;
    struct arg_list args;
};

/* A fiber had a thread from start_ns to end_ns. Between its runs it is suspended. */
struct fiber_run {
    track_id fiber;
    track_id thread;
    int64_t start_ns;
    int64_t end_ns;
};

/* The first member of a sink's own struct. */
struct sink {
    bool wants_args;
    bool wants_last_args; /* only near the end of a source that was not closed, if that is cheap */
    bool skips_self_time; /* it may then be wrong for a span that outlasts the selected window */
    /* Also takes the spans that began before the selected times and last into them. The self time
     * of such a span is only that within the first range that it reaches. */
    bool keeps_overlap;
    /* It only adds up instants that stand for lengths of time, so like ones may come as one. */
    bool takes_sums;
    uint32_t (*span_open)(struct sink *sink, const struct span *span);
    void (*span_close)(struct sink *sink, const struct span *span);
    void (*sample)(struct sink *sink, const struct sample *sample);
    void (*link)(struct sink *sink, const struct link *link); /* needs span_open */
    void (*object)(struct sink *sink, const struct object *object);
    void (*snapshot)(struct sink *sink, const struct snapshot *snapshot);
    void (*fiber_run)(struct sink *sink, const struct fiber_run *run);
    void (*thread_state)(struct sink *sink, const struct thread_state *state);
    void (*stack_sample)(struct sink *sink, const struct stack_sample *sample);
    /* What a reader had to look up outside the trace, as format/stacks.h lays it out. */
    void (*symbol)(struct sink *sink, const void *definition, size_t length);
    void (*finish)(struct sink *sink);

    /* For a sink that has no span_open and wants no values, so that all cores can feed it. A fork
     * is a new, empty sink for another thread. It gets only `plain_spans`, in no order, and must
     * not touch the catalog. Before `finish`, `join` adds its results to the sink's and frees it.
     */
    void (*plain_spans)(struct sink *fork, track_id thread, const struct plain_span *spans,
                        size_t count);
    struct sink *(*fork)(struct sink *sink);
    void (*join)(struct sink *sink, struct sink *fork);
};

#endif
