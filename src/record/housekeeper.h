/* The thread that does for writers what would stall them: it reserves disk space and faults pages
 * in, keeps the clock calibrated, and writes triggered snapshots. It lives while a session does.
 * Writers lose nothing without it. */
#ifndef ETCH_RECORD_HOUSEKEEPER_H
#define ETCH_RECORD_HOUSEKEEPER_H

#include "record/internal.h"

/* For writers. Waking returns false if there is no housekeeper. */
INTERNAL bool housekeeper_is_running(void);
INTERNAL bool housekeeper_wake(void);

/* Starts it or ends it, as the sessions need. The wait for its end is after the unlock. */
INTERNAL void housekeeper_adjust_and_unlock(void);
INTERNAL void housekeeper_reset_after_fork(void);

#endif
