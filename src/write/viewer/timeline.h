/* A thread's time in the scheduler's terms, without gaps. A trace holds only a thread's waits, but
 * a viewer must also be told when the thread ran. */
#ifndef ETCH_WRITE_VIEWER_TIMELINE_H
#define ETCH_WRITE_VIEWER_TIMELINE_H

#include "model/table/trace.h"

enum scheduler_state {
    SCHEDULER_RUNNING,
    SCHEDULER_RUNNABLE,
    SCHEDULER_SLEEPING,
    SCHEDULER_UNINTERRUPTIBLE,
};

struct timeline_interval {
    track_id thread;
    enum scheduler_state scheduler_state;
    int64_t start_ns;
    int64_t end_ns;
    const struct thread_state *state; /* NULL for the time between two states */
};

typedef void timeline_visitor(void *context, const struct timeline_interval *interval);

/* Visits one thread after another, each in time order. A trace with no states has no timeline. */
void timeline_visit(const struct trace *trace, timeline_visitor *visit, void *context);

/* The trace's start, or that of a state or a stack sample which is earlier. */
int64_t timeline_start_ns(const struct trace *trace);

#endif
