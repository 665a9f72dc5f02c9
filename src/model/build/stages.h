/* The builder is its stages, each of which has its own state and knows only earlier ones:
 *
 *   select/  which events are wanted; the window filter lets go of the others early
 *   pair/    holds unordered events, and joins begins to ends, link ends and objects' events
 *   nest/    gives spans their parents and self time, and hands them to the sink
 *
 * Only the files of this folder include this. */
#ifndef ETCH_MODEL_BUILD_STAGES_H
#define ETCH_MODEL_BUILD_STAGES_H

#include "model/nest/nesting.h"
#include "model/pair/async.h"
#include "model/pair/objects.h"
#include "model/select/window_filter.h"

struct builder {
    struct environment environment;
    struct first_pass *pass_to_fill; /* or NULL */
    bool filters;                    /* the selection is by window or thread */
    struct window_filter filter;
    struct link_joiner links;
    struct pending pending;
    async_events async;
    struct object_events objects;
    struct nesting_shared nesting;

    void *reader_state;
    struct reader_cache *reader_cache;
    VECTOR(struct sink *) forks;
    struct extent context_life;     /* of thread states and stack samples */
    struct map streams;             /* by process and stream id */
    VECTOR(uint32_t) stream_counts; /* by process */
};

/* Do several streams bring this track's spans? They then wait for the last source. */
static inline bool builder_track_is_shared(const struct builder *builder, track_id track) {
    process_id process = catalog_track(builder->environment.catalog, track)->process;
    return process < builder->stream_counts.count && builder->stream_counts.items[process] > 1;
}

#endif
