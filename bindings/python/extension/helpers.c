#include "helpers.h"

static PyObject *helpers[HELPER_COUNT];

PyObject *helpers_set(PyObject *Py_UNUSED(module), PyObject *const *arguments, Py_ssize_t count) {
    if (count != HELPER_COUNT) {
        return PyErr_Format(PyExc_TypeError, "set_helpers() takes %d functions", HELPER_COUNT);
    }
    for (int i = 0; i < HELPER_COUNT; i++) {
        Py_XSETREF(helpers[i], Py_NewRef(arguments[i]));
    }
    Py_RETURN_NONE;
}

PyObject *helper_call(enum helper helper, PyObject *const *arguments, size_t count) {
    PyThreadState *interpreter_thread = PyThreadState_Get();
    PyThreadState_EnterTracing(interpreter_thread);
    PyObject *result = PyObject_Vectorcall(helpers[helper], arguments, count, NULL);
    PyThreadState_LeaveTracing(interpreter_thread);
    return result;
}
