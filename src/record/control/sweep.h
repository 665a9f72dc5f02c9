/* Looks after the files of a session's children, which may have lost the right to do so themselves.
 * It removes those that were never used, trims those that have ended, writes the snapshots that
 * they ask for, and with a ring keeps them within a budget. Under the control lock. */
#ifndef ETCH_RECORD_CONTROL_SWEEP_H
#define ETCH_RECORD_CONTROL_SWEEP_H

#include "record/state/session.h"

/* After a fork: has the next sweep come soon. */
INTERNAL void sweep_plan(struct family *family);
/* Does a little of a sweep, since a fork waits for the control lock, and sets `sweep_ns` to when
 * more is due. */
INTERNAL void sweep_step(struct session *session);
/* For a session that is stopping: a whole one. */
INTERNAL void sweep_children(struct session *session);
/* Forgets the one that is under way, if any. */
INTERNAL void sweep_abandon(struct family *family);

#endif
