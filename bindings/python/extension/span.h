/* etch.span(), and the functions that act on the innermost open span. */
#ifndef ETCH_PYTHON_SPAN_H
#define ETCH_PYTHON_SPAN_H

#include <Python.h>

extern PyTypeObject span_type;

PyObject *span_create(PyObject *module, PyObject *const *arguments, Py_ssize_t count,
                      PyObject *names);
PyObject *span_annotate_innermost(PyObject *module, PyObject *const *arguments, Py_ssize_t count,
                                  PyObject *names);
PyObject *span_link_out(PyObject *module, PyObject *unused);
PyObject *span_link_in(PyObject *module, PyObject *link);

#endif
