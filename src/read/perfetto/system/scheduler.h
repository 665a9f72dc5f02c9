/* Turns the scheduler's events into thread states. Each CPU's events come in batches of their own,
 * so they wait until the end of the file, and are sorted by thread. Start with `is_wanted` set. */
#ifndef ETCH_READ_PERFETTO_SYSTEM_SCHEDULER_H
#define ETCH_READ_PERFETTO_SYSTEM_SCHEDULER_H

#include "model/build/builder.h"
#include "read/perfetto/system/gaps.h"
#include "read/perfetto/system/tasks.h"

enum sched_change {
    /* What a thread does from then on. */
    SCHED_RUNS,
    SCHED_IS_RUNNABLE,
    SCHED_SLEEPS,
    SCHED_SLEEPS_UNINTERRUPTIBLY,
    SCHED_IS_GONE,
    /* It becomes runnable if it was asleep. */
    SCHED_WAKES,
    /* What its latest uninterruptible sleep was for. */
    SCHED_WAITED_FOR_IO,
    SCHED_WAITED_FOR_OTHER,
};

struct sched_event {
    int64_t tid;
    int64_t time_ns;
    uint32_t clock_id;
    uint8_t change;  /* enum sched_change */
    bool ends_a_run; /* if the thread was not known to run, events were lost */
};

struct scheduler {
    VECTOR(struct sched_event) events;
    bool is_wanted; /* else events are let go */
    bool has_wakeups;
};

void scheduler_add(struct scheduler *scheduler, int64_t tid, struct clock_time time,
                   enum sched_change change, bool ends_a_run);
/* A GenericKernelTaskStateEvent. Fails at damage. */
bool scheduler_read_task_state(struct scheduler *scheduler, struct tasks *tasks, struct wire event,
                               struct clock_time time);
void scheduler_hand_on(struct scheduler *scheduler, struct tasks *tasks, struct clocks *clocks,
                       const struct gaps *gaps, struct builder *builder);
void scheduler_free(struct scheduler *scheduler);

#endif
