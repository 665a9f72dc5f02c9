/* The spans that were open when a trace ended, how old they were, and what their threads were
 * waiting for. A sink keeps one of these, and passes it what it is given. A zeroed one is empty. */
#ifndef ETCH_ANALYZE_OPEN_SPANS_H
#define ETCH_ANALYZE_OPEN_SPANS_H

#include "model/types/catalog_queries.h"
#include "model/types/sink.h"

struct open_span {
    track_id track;
    track_id thread; /* its own track; for an async span, the thread that began it, or NONE */
    string_id category;
    string_id name;
    int64_t start_ns;
    struct arg_list args;

    /* Set by open_spans_finish(). */
    int64_t age_ns;
    string_id file; /* where it begins in the source; or 0 */
    uint32_t line;
};

struct open_spans {
    VECTOR(struct open_span) spans; /* after open_spans_finish(): the oldest and outermost first */
    VECTOR(struct thread_state) waits; /* by track; without STATE_ONGOING where there is none */
    /* Set by open_spans_finish(): one thread of each circle that wait for one another's locks. */
    VECTOR(track_id) deadlocks;
    struct arena args;
};

/* These keep only what had not ended. */
void open_spans_add_span(struct open_spans *open, const struct span *span);
void open_spans_add_state(struct open_spans *open, const struct thread_state *state);
/* Drops the spans that are only open because their thread exited or recording stopped early. */
void open_spans_finish(struct open_spans *open, const struct catalog *catalog);
/* What the thread was waiting for when the trace ended, or NULL. */
const struct thread_state *open_spans_wait(const struct open_spans *open, track_id thread);
void open_spans_free(struct open_spans *open);

#endif
