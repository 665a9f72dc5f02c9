/* The thread that does for writers what would stall them: it reserves disk space and faults pages
 * in, keeps the clock calibrated, looks at threads that are blocked, and writes triggered
 * snapshots. It lives while a session does. No event is lost without it. */
#ifndef ETCH_RECORD_CONTROL_HOUSEKEEPER_H
#define ETCH_RECORD_CONTROL_HOUSEKEEPER_H

#include "record/os/internal.h"

/* Starts it or ends it, as the sessions need. The wait for its end is after the unlock. */
INTERNAL void housekeeper_adjust_and_unlock(void);
/* While it is paused, the next adjustment ends it. Under the control lock. */
INTERNAL void housekeeper_set_paused(bool is_paused);
INTERNAL void housekeeper_reset_after_fork(void);

#endif
