/* Looks after the files of a session's children, which may have lost the right to do so themselves.
 * It removes those that were never used, trims those that have ended, writes the snapshots that
 * they ask for, and with a ring keeps them within a budget. Under the control lock. */
#ifndef ETCH_RECORD_CONTROL_SWEEP_H
#define ETCH_RECORD_CONTROL_SWEEP_H

#include "record/state/session.h"

/* Also sets the time of the next. */
INTERNAL void sweep_children(struct session *session);

#endif
