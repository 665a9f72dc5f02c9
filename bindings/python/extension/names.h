/* Turns the category and name that a caller gives into libetch's handle. */
#ifndef ETCH_PYTHON_NAMES_H
#define ETCH_PYTHON_NAMES_H

#include <Python.h>

#include <etch/etch.h>

struct event_name {
    const etch_name *handle;
    const char *sub; /* NULL, or the whole name, which lives as long as the str that it came from */
};

int names_init(void);
/* `category` is NULL for the default one. Raises unless both are a str without a NUL. */
int name_resolve(PyObject *category, PyObject *name, struct event_name *resolved);
/* The handle of a name that has a place in the source. It can be given to name_resolve(). */
PyObject *name_at(PyObject *module, PyObject *arguments);
/* The handle in a result of name_at(), or NULL for any other object. */
const etch_name *name_unwrap(PyObject *object);
/* A handle that stands for a category alone. Raises as name_resolve() does. */
const etch_name *category_resolve(PyObject *category);

#endif
