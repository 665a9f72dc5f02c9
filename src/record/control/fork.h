/* The library's fork handlers. */
#ifndef ETCH_RECORD_CONTROL_FORK_H
#define ETCH_RECORD_CONTROL_FORK_H

#include "record/os/internal.h"

INTERNAL void fork_install_handlers(void);
/* The host's own handlers may call in, and in the child some run before ours. So while a fork is
 * under way, every event and control call looks whether it is in the child. */
INTERNAL void fork_notice_child(void);
/* False in a child that was made without fork(), which shares its parent's sessions. */
INTERNAL bool fork_knows_this_process(void);

#endif
