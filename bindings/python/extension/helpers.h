/* Calls the parts of the package that are written in Python, because they run seldom. */
#ifndef ETCH_PYTHON_HELPERS_H
#define ETCH_PYTHON_HELPERS_H

#include <Python.h>

/* In the order of the arguments of set_helpers(), which _core.pyi describes. */
enum helper {
    HELPER_CURRENT_TASK,
    HELPER_DECORATE,
    HELPER_FUNCTION_NAME,
    HELPER_SUSPENSIONS,
    HELPER_THREAD_NAME,
    HELPER_COUNT
};

PyObject *helpers_set(PyObject *module, PyObject *const *arguments, Py_ssize_t count);
/* The call is hidden from function tracing. */
PyObject *helper_call(enum helper helper, PyObject *const *arguments, size_t count);

#endif
