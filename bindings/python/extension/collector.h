/* Records CPython's collections through <etch/gc.h>. */
#ifndef ETCH_PYTHON_COLLECTOR_H
#define ETCH_PYTHON_COLLECTOR_H

#include <Python.h>

/* Adds a function to gc.callbacks. */
PyObject *collector_watch(PyObject *module, PyObject *unused);

#endif
