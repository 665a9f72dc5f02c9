/* Writes the snapshots that triggers ask for. Under the control lock.
 *
 * They never run out. The pause between them doubles while slow spans keep coming, but a span that
 * is clearly the worst so far does not wait for it. */
#ifndef ETCH_RECORD_CONTROL_TRIGGER_SNAPSHOT_H
#define ETCH_RECORD_CONTROL_TRIGGER_SNAPSHOT_H

#include "record/state/session.h"

/* Writes the snapshot if it is due, or pending and `is_last_chance`. Returns whether one is still
 * pending. */
INTERNAL bool trigger_snapshot_serve(struct session *session, bool is_last_chance);

#endif
