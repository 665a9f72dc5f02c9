/* Takes the scheduler's events and atrace's out of ftrace bundles. Start with the pointers set. */
#ifndef ETCH_READ_PERFETTO_SYSTEM_FTRACE_H
#define ETCH_READ_PERFETTO_SYSTEM_FTRACE_H

#include "read/perfetto/state/sequence.h"
#include "read/perfetto/system/atrace.h"
#include "read/perfetto/system/scheduler.h"

struct ftrace_cpu {
    int64_t tid; /* of the task that was switched in last, or 0 */
    bool has_events;
    bool follows_loss;
    struct clock_time latest;
};

struct ftrace {
    struct scheduler *scheduler;
    struct atrace *atrace;
    struct tasks *tasks;
    struct clocks *clocks;
    int64_t latest_tie_ns; /* when ftrace's clock was last read with the boot clock */
    struct gaps gaps;
    VECTOR(struct ftrace_cpu) cpus;
    struct map cpu_index;
    struct numbers columns[6]; /* of the compact events of the bundle at hand */
    VECTOR(struct wire) names;
};

struct bundle_findings {
    bool is_damaged;
    bool has_other_events;
    bool follows_loss;
};

struct bundle_findings ftrace_read_bundle(struct ftrace *ftrace, struct wire bundle);
/* Whole bundles may be missing. */
void ftrace_note_lost_packets(struct ftrace *ftrace);
void ftrace_free(struct ftrace *ftrace);

#endif
