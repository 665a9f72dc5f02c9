/* One reading of the end of a trace. */
#ifndef ETCH_CLI_TOP_FRAME_H
#define ETCH_CLI_TOP_FRAME_H

#include "analyze/activity.h"
#include "cli/invocation.h"
#include "cli/top/target.h"
#include "gc/gc_model.h"

struct frame {
    struct trace *trace; /* NULL in an empty frame */
    struct source source;
    int64_t window_ns; /* less than was asked for, if the trace holds less */
    bool is_shortened; /* to keep the number of events down */
    struct activity activity;
    struct gc_model *gc;
};

/* Reads the last `wanted_ns` of the target, or as much of that as has `most_events` if that is not
 * 0. It uses the invocation's selection, and replaces its warnings. On failure, it sets its error
 * and leaves the frame empty. */
bool frame_read(struct frame *frame, struct invocation *invocation, struct target *target,
                int64_t wanted_ns, uint64_t most_events);
/* Writes members of the object that is open. */
void frame_write_json(const struct frame *frame, struct json_writer *json);
void frame_free(struct frame *frame);

#endif
