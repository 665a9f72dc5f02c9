/* Finds the frame pointer of a blocked thread.
 *
 * Linux tells only the program counter and stack pointer of such a thread. That is enough until a
 * function whose unwind rules use the frame pointer, if nothing that it called has saved that. */
#ifndef ETCH_STACKS_UNWIND_FRAME_POINTER_H
#define ETCH_STACKS_UNWIND_FRAME_POINTER_H

#include "unwind/stack_copy.h"

/* `function` is the first address of the function whose stack pointer is `sp`. 0 if not found. */
uintptr_t frame_pointer_find(const struct stack_copy *copy, uintptr_t function, uintptr_t sp);

#endif
