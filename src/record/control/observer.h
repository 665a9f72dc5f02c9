/* The housekeeper's look at threads that have gone silent inside a span: it notes the call that
 * each is blocked in, and when the cgroup was throttled. Under the control lock. */
#ifndef ETCH_RECORD_CONTROL_OBSERVER_H
#define ETCH_RECORD_CONTROL_OBSERVER_H

#include "record/os/internal.h"

/* Returns the ns until it is next due, which may be UINT64_MAX. */
INTERNAL uint64_t observer_step(void);
/* Notes what every silent thread that has a span open is blocked in now. */
INTERNAL void observer_look_at_stalled(unsigned sessions);
/* The same for every thread of the host's, whether or not it has recorded anything. */
INTERNAL void observer_look_at_all(unsigned sessions);
INTERNAL void observer_reset_after_fork(void);

#endif
