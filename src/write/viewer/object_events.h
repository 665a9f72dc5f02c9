/* Lists what happened to each object, for a writer. */
#ifndef ETCH_WRITE_VIEWER_OBJECT_EVENTS_H
#define ETCH_WRITE_VIEWER_OBJECT_EVENTS_H

#include "model/table/trace.h"

struct object_event {
    const struct object *object;
    char phase;       /* N, O or D, as in Chrome JSON */
    const char *what; /* the same for people */
    track_id thread;
    string_id type; /* the object's, or one derived from it */
    int64_t time_ns;
    struct arg_list args;
};

typedef void object_event_visitor(void *context, const struct object_event *event);

/* One lifetime after another, so that an id which is used again at the same instant stays apart. */
void object_events_visit(const struct trace *trace, object_event_visitor *visit, void *context);

#endif
