/* Turns keyword arguments into the values of an event. */
#ifndef ETCH_PYTHON_VALUES_H
#define ETCH_PYTHON_VALUES_H

#include <Python.h>

#include <etch/etch.h>

enum {
    MOST_VALUES = 8
};

/* The keyword arguments of a call. The references are borrowed from the call. */
struct keywords {
    PyObject *category; /* NULL for the default one */
    size_t count;
    PyObject *keys[MOST_VALUES];
    PyObject *values[MOST_VALUES];
};

/* What libetch takes. It points into the objects that it was made from, and into `texts`. */
struct values {
    size_t count;
    etch_arg args[MOST_VALUES];
    PyObject *texts[MOST_VALUES]; /* NULL, or the bytes that a value had to be encoded to */
};

/* `names` is a vectorcall's tuple of keywords, or NULL, and `given` is where their values start. */
int keywords_parse(PyObject *names, PyObject *const *given, struct keywords *keywords);

/* Adds one, to values that are not yet full. They need values_release() even if it fails. */
int values_add(struct values *values, PyObject *key, PyObject *value);
int values_from_keywords(struct values *values, const struct keywords *keywords);
void values_release(struct values *values);

#endif
