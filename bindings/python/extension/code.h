/* What is worked out once for a code object, and kept with it. */
#ifndef ETCH_PYTHON_CODE_H
#define ETCH_PYTHON_CODE_H

#include <Python.h>

#include <etch/etch.h>

struct code_facts {
    bool is_named;
    const etch_name *name; /* NULL for a function that is not traced */
    PyObject *suspensions; /* NULL, or the bytes that etch._bytecode.suspensions() gives */
};

int code_init(void);
/* Zeroed at first. NULL, with an exception, if memory ran out. */
struct code_facts *code_facts(PyCodeObject *code);

/* A borrowed reference, which the frame keeps alive. */
static inline PyCodeObject *frame_code(PyFrameObject *frame) {
    PyCodeObject *code = PyFrame_GetCode(frame);
    Py_DECREF(code);
    return code;
}

static inline bool code_can_suspend(const PyCodeObject *code) {
    return code->co_flags & (CO_GENERATOR | CO_COROUTINE | CO_ASYNC_GENERATOR);
}

#endif
