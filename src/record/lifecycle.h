/* The host's life cycle: loading, fork, exit and unloading. */
#ifndef ETCH_RECORD_LIFECYCLE_H
#define ETCH_RECORD_LIFECYCLE_H

#include "record/internal.h"

/* Sets up once. The constructor calls it, and so does a control call that comes even earlier. */
INTERNAL void lifecycle_start(void);
/* Under the control lock. */
INTERNAL bool lifecycle_has_ended(void);

/* The host's own fork handlers may record, and in the child some run before ours. So while a fork
 * is under way every event takes the general path, and that looks whether it is in the child. */
INTERNAL bool lifecycle_is_forking(void);
INTERNAL void lifecycle_notice_fork(void);

#endif
