/* Reads what the kernel has counted for a thread, so that a reader can tell how the thread spent a
 * gap between its events: running, waiting for a CPU, or blocked. Quick spans pay nothing. */
#ifndef ETCH_RECORD_EVENT_USAGE_H
#define ETCH_RECORD_EVENT_USAGE_H

#include "record/state/writer.h"

/* Context is on unless this is called, before any session starts. */
INTERNAL void usage_switch_off(void);
INTERNAL bool usage_is_on(void);

/* At a check, `gap_ticks` after the last: takes a reading if one is due. True if it did. */
INTERNAL bool usage_read_if_due(struct writer *writer, uint64_t ticks, uint64_t gap_ticks);

/* What writers have done since the housekeeper last asked. */
enum activity {
    ACTIVITY_NONE,
    ACTIVITY_EVENTS,
    ACTIVITY_STALLS, /* a thread has been blocked inside a span */
};

/* Returns it. Writers ring the doorbell if they go on to do more than `expected`. */
INTERNAL enum activity usage_take_activity(void);
INTERNAL void usage_expect_activity(enum activity expected);

#endif
