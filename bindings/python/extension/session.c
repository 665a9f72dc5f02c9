#include "session.h"

#include "format/quantity.h"

#include <etch/etch.h>

static const char capsule_name[] = "etch.session";

static PyObject *none_or_error(int result) {
    if (result == 0) {
        Py_RETURN_NONE;
    }
    errno = -result;
    return PyErr_SetFromErrno(PyExc_OSError);
}

static int session_argument(PyObject *capsule, void *session) {
    *(etch_session **)session = PyCapsule_GetPointer(capsule, capsule_name);
    return !PyErr_Occurred();
}

static PyObject *start(PyObject *Py_UNUSED(module), PyObject *arguments) {
    etch_options options = ETCH_OPTIONS_INIT;
    int is_ring;
    unsigned long long max_bytes;
    unsigned long long least_ns;
    if (!PyArg_ParseTuple(arguments, "yzpKzzK", &options.path, &options.categories, &is_ring,
                          &max_bytes, &options.cpu_time, &options.trigger, &least_ns)) {
        return NULL;
    }
    options.path = *options.path ? options.path : NULL;
    options.mode = is_ring ? ETCH_RING : ETCH_STREAM;
    options.min_duration_ns = least_ns;
    options.max_bytes = max_bytes;
    etch_session *session;
    PyThreadState *saved = PyEval_SaveThread();
    int result = etch_start(&options, &session);
    PyEval_RestoreThread(saved);
    return result == 0 ? PyCapsule_New(session, capsule_name, NULL) : none_or_error(result);
}

static PyObject *set_categories(PyObject *Py_UNUSED(module), PyObject *arguments) {
    etch_session *session;
    const char *categories;
    if (!PyArg_ParseTuple(arguments, "O&s", session_argument, &session, &categories)) {
        return NULL;
    }
    return none_or_error(etch_set_categories(session, categories));
}

static PyObject *snapshot(PyObject *Py_UNUSED(module), PyObject *arguments) {
    etch_session *session;
    const char *path;
    if (!PyArg_ParseTuple(arguments, "O&y", session_argument, &session, &path)) {
        return NULL;
    }
    PyThreadState *saved = PyEval_SaveThread();
    int result = etch_snapshot(session, path);
    PyEval_RestoreThread(saved);
    return none_or_error(result);
}

static PyObject *stop(PyObject *Py_UNUSED(module), PyObject *capsule) {
    etch_session *session;
    if (!session_argument(capsule, &session)) {
        return NULL;
    }
    PyThreadState *saved = PyEval_SaveThread();
    int result = etch_stop(session);
    PyEval_RestoreThread(saved);
    return none_or_error(result);
}

static PyObject *stop_all(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(unused)) {
    etch_stop_all();
    Py_RETURN_NONE;
}

static PyObject *allow_attach(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(unused)) {
    return none_or_error(etch_control_start());
}

static PyObject *parse_bytes(PyObject *Py_UNUSED(module), PyObject *text) {
    const char *bytes = PyUnicode_AsUTF8(text);
    uint64_t size;
    if (bytes && !quantity_parse_bytes(bytes, strlen(bytes), &size)) {
        return PyErr_Format(PyExc_ValueError, "%R is not a size such as 512K, 64M or 4G", text);
    }
    return bytes ? PyLong_FromUnsignedLongLong(size) : NULL;
}

static PyObject *parse_duration(PyObject *Py_UNUSED(module), PyObject *text) {
    const char *bytes = PyUnicode_AsUTF8(text);
    uint64_t duration_ns;
    if (bytes && !quantity_parse_duration(bytes, strlen(bytes), &duration_ns)) {
        return PyErr_Format(PyExc_ValueError, "%R is not a time such as 50us, 2ms or 1s", text);
    }
    return bytes ? PyLong_FromUnsignedLongLong(duration_ns) : NULL;
}

PyMethodDef session_functions[] = {
    {"start", start, METH_VARARGS, NULL},
    {"set_categories", set_categories, METH_VARARGS, NULL},
    {"snapshot", snapshot, METH_VARARGS, NULL},
    {"stop", stop, METH_O, NULL},
    {"stop_all", stop_all, METH_NOARGS, NULL},
    {"allow_attach", allow_attach, METH_NOARGS,
     "allow_attach($module, /)\n--\n\nLet `etch attach` in, as ETCH_CONTROL=1 does."},
    {"parse_bytes", parse_bytes, METH_O, NULL},
    {"parse_duration", parse_duration, METH_O, NULL},
    {0},
};
