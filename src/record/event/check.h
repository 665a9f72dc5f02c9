/* What a writer does now and then, and after every gap between its events: it follows the clock,
 * the thread's name and the kernel's counts, and shows its open spans to the triggers. */
#ifndef ETCH_RECORD_EVENT_CHECK_H
#define ETCH_RECORD_EVENT_CHECK_H

#include "record/state/writer.h"

/* For a busy writer. True if that took long enough for the clock to be worth reading again. */
INTERNAL bool writer_check(struct writer *writer, uint64_t ticks);

/* NULL takes the name that the system gives it. */
INTERNAL void writer_rename(struct writer *writer, const char *name);

#endif
