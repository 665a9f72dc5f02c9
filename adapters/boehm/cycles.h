/* Turns libgc's collection events into cycles, pauses and phases. */
#ifndef ETCH_BOEHM_CYCLES_H
#define ETCH_BOEHM_CYCLES_H

#include "libgc.h"

#include <stdbool.h>

/* Call once, before the rest. Returns false if memory ran out. */
bool cycles_start(const struct libgc *libgc);
/* From libgc's callback. `is_forced` says that this thread asked for the collection. */
void cycles_take_event(GC_EventType event, bool is_forced);
/* After GC_EVENT_START, for a collection that is sure to reach its pause. */
void cycles_begin_preparing(void);
/* Calls GC_invoke_finalizers as a phase of the latest cycle, without libgc's lock. */
int cycles_run_finalizers(void);
/* At exit: charges the last cycle with what has been swept since it ended. */
void cycles_finish(void);

#endif
