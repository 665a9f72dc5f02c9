/* The lock that control calls take, and the library's own threads. Events never come here. */
#ifndef ETCH_RECORD_CONTROL_H
#define ETCH_RECORD_CONTROL_H

#include "record/internal.h"

#include <pthread.h>

#define HELPER_THREAD_NAME "etch"

INTERNAL void control_lock(void);
/* Lets whoever is waiting go first, so that a busy housekeeper starves no control call or fork. */
INTERNAL void control_lock_last(void);
INTERNAL void control_reset_after_fork(void);
/* Gives up after a while: at exit, the holder may be suspended, or be this very thread. */
INTERNAL bool control_try_lock(void);
INTERNAL void control_unlock(void);

/* What a control call must put back. */
struct control_call {
    int saved_errno;
    int cancel_state;
};

/* Takes the lock, for a call that may start or stop sessions. */
INTERNAL struct control_call control_begin(void);
/* Starts or ends the housekeeper as needed, unlocks, and returns `result`. */
INTERNAL int control_end(struct control_call call, int result);

/* Starts a thread that takes no signals. Returns 0 or -errno. */
INTERNAL int helper_start(pthread_t *thread, void *(*run)(void *), void *argument);
/* Has every thread of the host's ended? Then helpers must end too, or the process never would. */
INTERNAL bool helper_is_orphaned(void);

#endif
