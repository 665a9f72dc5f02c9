/* The lock that control calls and the library's own threads take. No event waits for it. */
#ifndef ETCH_RECORD_CONTROL_LOCK_H
#define ETCH_RECORD_CONTROL_LOCK_H

#include "record/os/internal.h"

INTERNAL void control_lock(void);
/* Lets whoever is waiting go first, so that a busy housekeeper starves no control call or fork. */
INTERNAL void control_lock_last(void);
INTERNAL bool control_lock_if_free(void);
/* Gives up after a while: at exit, the holder may be suspended, or be this very thread. */
INTERNAL bool control_lock_at_exit(void);
INTERNAL void control_unlock(void);
INTERNAL void control_unlock_after_fork(void);

#endif
