/* The times for which some CPU's ftrace events are missing. Any thread may have run on that CPU, so
 * nothing that crosses such a gap is certain. A zeroed struct is empty. */
#ifndef ETCH_READ_PERFETTO_SYSTEM_GAPS_H
#define ETCH_READ_PERFETTO_SYSTEM_GAPS_H

#include "read/perfetto/state/clocks.h"

struct gap {
    struct clock_time start;
    struct clock_time end;
};

struct gaps {
    VECTOR(struct gap) list;
};

/* Puts the gaps on the trace's clock, in order, and joins those that touch. */
void gaps_settle(struct gaps *gaps, struct clocks *clocks);
/* Only once they are settled. */
bool gaps_meet(const struct gaps *gaps, int64_t start_ns, int64_t end_ns);

#endif
