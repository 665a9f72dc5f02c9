/* The process's side of `etch attach`. format/attach.h has the protocol. */
#ifndef ETCH_RECORD_CONTROL_ATTACH_H
#define ETCH_RECORD_CONTROL_ATTACH_H

#include "record/os/internal.h"

/* These are under the control lock. */
INTERNAL int attach_listen(void);
/* In a forked child: listens again if its parent did. */
INTERNAL void attach_resume(void);
INTERNAL void attach_reset_after_fork(void);

/* Not under the lock, and only after the library's life has ended. */
INTERNAL void attach_shut_down(void);

#endif
