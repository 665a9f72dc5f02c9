/* A session across a fork. Under the control lock.
 *
 * A child's file is made as it forks, before it can give up the right to. A parent never maps a
 * child's file, and takes nothing from the one page of its own that a child keeps mapped. */
#ifndef ETCH_RECORD_CONTROL_FAMILY_H
#define ETCH_RECORD_CONTROL_FAMILY_H

#include "record/state/session.h"

INTERNAL void family_before_fork(struct session *session);
/* Lets go of the parent's file, and makes the child's. */
INTERNAL void family_continue_in_child(struct session *session);
/* If this process has become a daemon, says so in its parent's file. */
INTERNAL void family_report_detachment(struct session *session);
INTERNAL void family_release(struct family *family);

#endif
