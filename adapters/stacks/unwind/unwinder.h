/* Turns a copy of a stack into its callers, by the unwind tables that every module carries for
 * exceptions, and by frame pointers in code that has none. The caller holds the sampler's lock.
 *
 * It never calls malloc, which in some programs is not safe for a second thread. */
#ifndef ETCH_STACKS_UNWIND_UNWINDER_H
#define ETCH_STACKS_UNWIND_UNWINDER_H

#include "unwind/stack_copy.h"

enum {
    BACKTRACE_MOST_FRAMES = 512
};

struct backtrace {
    uintptr_t addresses[BACKTRACE_MOST_FRAMES]; /* innermost first; a caller's is inside its call */
    size_t count;
    bool is_truncated;
};

/* 0, or -errno. */
int unwinder_load(void);
void unwinder_unwind(const struct stack_copy *copy, struct backtrace *backtrace);
/* Catches up with dlopen() and dlclose(). */
void unwinder_refresh(void);

#endif
