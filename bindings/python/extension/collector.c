/* A collection holds the GIL, so it is a pause of the whole process. Only one runs at a time. */
#include "collector.h"

#include <etch/gc.h>

enum {
    GENERATIONS = 3
};

static const char *const kinds[GENERATIONS] = {"generation 0", "generation 1", "generation 2"};

static etch_gc *collector;
static const etch_name *category;
static etch_gc_cycle cycle;
static bool is_recording_cycle;

/* The functions are kept, as the module is emptied before the last collections at exit. */
static PyObject *get_count;
static PyObject *get_threshold;

static long youngest_of(PyObject *getter) {
    PyObject *by_generation = PyObject_CallNoArgs(getter);
    PyObject *youngest = by_generation ? PySequence_GetItem(by_generation, 0) : NULL;
    long number = youngest ? PyLong_AsLong(youngest) : -1;
    Py_XDECREF(youngest);
    Py_XDECREF(by_generation);
    return number;
}

/* CPython does not say who asked, but by itself it collects only past the youngest threshold. */
static bool is_forced(void) {
    long threshold = youngest_of(get_threshold);
    return !PyGC_IsEnabled() || threshold <= 0 || youngest_of(get_count) <= threshold;
}

static long number_in(PyObject *info, const char *key) {
    PyObject *number = PyDict_GetItemString(info, key);
    return number ? PyLong_AsLong(number) : 0;
}

static void begin_cycle(PyObject *info) {
    long generation = number_in(info, "generation");
    const char *kind = generation >= 0 && generation < GENERATIONS ? kinds[generation] : NULL;
    bool forced = is_forced();
    cycle = etch_gc_cycle_begin(collector, kind, forced ? "gc.collect()" : "threshold",
                                forced ? ETCH_GC_FORCED : 0);
    etch_gc_pause_begin(cycle);
}

static void end_cycle(PyObject *info) {
    etch_gc_pause_end(cycle);
    etch_gc_add(cycle, ETCH_GC_FREED_OBJECTS, number_in(info, "collected"));
    etch_gc_cycle_end(cycle);
}

static PyObject *on_collection(PyObject *Py_UNUSED(self), PyObject *arguments) {
    const char *phase;
    PyObject *info;
    if (!PyArg_ParseTuple(arguments, "sO!", &phase, &PyDict_Type, &info)) {
        return NULL;
    }
    if (is_recording_cycle) {
        end_cycle(info);
    }
    is_recording_cycle = strcmp(phase, "start") == 0 && etch_enabled(category);
    if (is_recording_cycle) {
        begin_cycle(info);
    }
    return PyErr_Occurred() ? NULL : Py_NewRef(Py_None);
}

PyObject *collector_watch(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(unused)) {
    static PyMethodDef definition = {"etch_on_collection", on_collection, METH_VARARGS, NULL};
    collector = etch_gc_create("cpython", 0);
    category = etch_intern("gc", NULL);
    PyObject *gc = PyImport_ImportModule("gc");
    get_count = gc ? PyObject_GetAttrString(gc, "get_count") : NULL;
    get_threshold = get_count ? PyObject_GetAttrString(gc, "get_threshold") : NULL;
    PyObject *callbacks = get_threshold ? PyObject_GetAttrString(gc, "callbacks") : NULL;
    PyObject *callback = callbacks ? PyCFunction_New(&definition, NULL) : NULL;
    int result = callback ? PyList_Append(callbacks, callback) : -1;
    Py_XDECREF(callback);
    Py_XDECREF(callbacks);
    Py_XDECREF(gc);
    return result == 0 ? Py_NewRef(Py_None) : NULL;
}
