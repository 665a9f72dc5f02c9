/* The pauses and phases of <etch/gc.h> that are open on a thread or a fiber. */
#ifndef ETCH_RECORD_GC_SPANS_H
#define ETCH_RECORD_GC_SPANS_H

#include "record/internal.h"

struct gc_stack;

/* When its track has ended. Does nothing for NULL. */
INTERNAL void gc_stack_free(struct gc_stack *stack);

#endif
