/* Joins creations, snapshots and deletions into lifetimes. */
#ifndef ETCH_MODEL_PAIR_OBJECTS_H
#define ETCH_MODEL_PAIR_OBJECTS_H

#include "model/select/environment.h"

struct object_event {
    int64_t time_ns;
    struct event_id id;
    track_id thread;
    string_id category;
    string_id name;
    string_id base_type;
    struct arg_list args;
    uint8_t kind;
    uint8_t flags;
};

/* A zeroed one is empty. */
struct object_events {
    VECTOR(struct object_event) list;
    struct arena args;
};

/* Keeps the event, with these of its values. */
void objects_add(struct object_events *events, const struct event *event, struct arg_list args);
/* Hands the objects and their snapshots to the sink, and frees the events. */
void objects_finish(struct object_events *events, const struct environment *environment);

#endif
