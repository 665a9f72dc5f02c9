/* What every control call does first and last. */
#ifndef ETCH_RECORD_CONTROL_CALLS_H
#define ETCH_RECORD_CONTROL_CALLS_H

#include "record/os/internal.h"

/* What a control call must put back. */
struct control_call {
    int saved_errno;
    int cancel_state;
};

/* Sets the library up if nothing has yet, and takes the lock. */
INTERNAL struct control_call control_begin(void);
/* Starts or ends the housekeeper as needed, unlocks, and returns `result`. */
INTERNAL int control_end(struct control_call call, int result);

#endif
