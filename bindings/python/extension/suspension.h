/* Tells, as a span begins, whether its thread may go on to other work before it ends. */
#ifndef ETCH_PYTHON_SUSPENSION_H
#define ETCH_PYTHON_SUSPENSION_H

#include <Python.h>

#include <stdbool.h>
#include <stdint.h>

struct suspension {
    bool awaits;
    bool yields;
    bool outlives_frame; /* the function that enters it returns or yields before it ends */
    /* The exception state of the innermost generator or coroutine that the block is in, or else
     * that of the thread. Its address stands for it while it lives. */
    const _PyErr_StackItem *holder;
    uint64_t async_id; /* shared by the spans that nest with this one, and by no others */
};

/* Stands for the innermost generator or coroutine that is running. NULL if there is none. */
static inline const void *running_generator(const PyThreadState *interpreter_thread) {
    const _PyErr_StackItem *innermost = interpreter_thread->exc_info;
    return innermost->previous_item ? innermost : NULL;
}

/* For the `with` block that the calling Python code is entering. It starts from a `suspension` that
 * has only the innermost holder. */
int suspension_find(PyThreadState *interpreter_thread, struct suspension *suspension);

#endif
