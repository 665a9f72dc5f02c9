/* A thread's registers and stack as they were at one moment, to be unwound later by another thread.
 * A copy never leaves the process. */
#ifndef ETCH_STACKS_UNWIND_STACK_COPY_H
#define ETCH_STACKS_UNWIND_STACK_COPY_H

#include "os/system.h"
#include "unwind/registers.h"

#include <string.h>

enum {
    STACK_COPY_MOST_BYTES = 256 * 1024,
    /* How much is copied of a stack whose top is unknown, such as a coroutine's. */
    STACK_COPY_GUESS_BYTES = 64 * 1024,
    /* An epilogue's unwind rules still point at what it has popped. */
    STACK_RED_ZONE_BYTES = 128,
};

struct stack_copy {
    struct registers registers;
    uintptr_t start;
    size_t length;
    unsigned char bytes[STACK_COPY_MOST_BYTES];
};

/* The registers are set already. `top` is where the thread's own stack began. */
static inline void stack_copy_take(struct stack_copy *copy, uintptr_t top) {
    const size_t deepest_stack_bytes = 8 << 20;
    copy->start = copy->registers.values[REGISTER_SP] - STACK_RED_ZONE_BYTES;
    size_t bytes = top - copy->start;
    if (bytes > STACK_COPY_MOST_BYTES) {
        bytes = bytes > deepest_stack_bytes ? STACK_COPY_GUESS_BYTES : STACK_COPY_MOST_BYTES;
    }
    copy->length = system_read_memory(copy->start, copy->bytes, bytes);
}

static inline bool stack_copy_read(const struct stack_copy *copy, uintptr_t address,
                                   uintptr_t *word) {
    size_t offset = address - copy->start;
    if (offset >= copy->length || copy->length - offset < sizeof *word) {
        return false;
    }
    memcpy(word, copy->bytes + offset, sizeof *word);
    return true;
}

#endif
