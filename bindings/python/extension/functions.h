/* Records every Python function as a span. */
#ifndef ETCH_PYTHON_FUNCTIONS_H
#define ETCH_PYTHON_FUNCTIONS_H

#include <Python.h>

#include <stdbool.h>

/* True from the first call that was seen. */
extern bool functions_are_traced;

enum call_event {
    CALL_ENTERS, /* it starts, or resumes */
    CALL_YIELDS,
    CALL_RETURNS /* or raises */
};

/* `globals` is NULL for those of the running frame. */
int functions_record(enum call_event event, PyCodeObject *code, PyObject *globals);

#endif
