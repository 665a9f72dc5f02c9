/* Hands a log's spans and instants to the builder. A log has nearly all of them in order, and those
 * go straight to the sink, so that millions do not wait in memory to be sorted. */
#ifndef ETCH_READ_GC_LOG_LOG_TRACKS_H
#define ETCH_READ_GC_LOG_LOG_TRACKS_H

#include "model/build/ordered.h"

struct log_track {
    struct span_stack *stack; /* each span's tag is its end */
    int64_t latest_ns;
};

/* Set the builder, and zero the rest. */
struct log_tracks {
    struct builder *builder;
    VECTOR(struct log_track) tracks;
    struct map index;
    track_id latest_id;
    uint32_t latest_index;
};

/* An EVENT_COMPLETE whose duration is known, or an EVENT_INSTANT. */
void log_tracks_add(struct log_tracks *tracks, const struct event *event);
void log_tracks_finish(struct log_tracks *tracks);

#endif
