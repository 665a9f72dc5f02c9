/* etch._core: the module's table, and the events that are a single point in time. */
#include "code.h"
#include "collector.h"
#include "helpers.h"
#include "hooks.h"
#include "names.h"
#include "session.h"
#include "span.h"
#include "task.h"
#include "values.h"

static PyObject *instant(PyObject *Py_UNUSED(module), PyObject *const *arguments, Py_ssize_t count,
                         PyObject *names) {
    if (count != 1) {
        return PyErr_Format(PyExc_TypeError, "instant() takes a name and then keywords");
    }
    struct keywords keywords;
    struct event_name name;
    if (keywords_parse(names, arguments + 1, &keywords) < 0 ||
        name_resolve(keywords.category, arguments[0], &name) < 0) {
        return NULL;
    }
    if (!etch_enabled(name.handle)) {
        Py_RETURN_NONE;
    }
    struct values values;
    bool is_ready =
        values_from_keywords(&values, &keywords) == 0 && thread_announce(thread_get()) == 0;
    if (is_ready) {
        etch_instant(name.handle, name.sub, values.args, values.count);
    }
    values_release(&values);
    return is_ready ? Py_NewRef(Py_None) : NULL;
}

static PyObject *counter(PyObject *Py_UNUSED(module), PyObject *const *arguments, Py_ssize_t count,
                         PyObject *names) {
    struct keywords keywords;
    if (keywords_parse(names, arguments + count, &keywords) < 0) {
        return NULL;
    }
    if (count != 2 || keywords.count > 0) {
        return PyErr_Format(PyExc_TypeError, "counter() takes a name, a number and category=");
    }
    struct event_name name;
    if (name_resolve(keywords.category, arguments[0], &name) < 0) {
        return NULL;
    }
    PyObject *value = arguments[1];
    if (!PyNumber_Check(value)) {
        return PyErr_Format(PyExc_TypeError, "the counter %R takes a number, not %s", arguments[0],
                            Py_TYPE(value)->tp_name);
    }
    int overflow = 0;
    long long whole = PyLong_Check(value) ? PyLong_AsLongLongAndOverflow(value, &overflow) : 0;
    if (PyLong_Check(value) && !overflow) {
        etch_counter_int(name.handle, name.sub, whole);
        Py_RETURN_NONE;
    }
    double real = PyFloat_AsDouble(value);
    if (PyErr_Occurred()) {
        return NULL;
    }
    etch_counter_double(name.handle, name.sub, real);
    Py_RETURN_NONE;
}

static PyObject *enabled(PyObject *Py_UNUSED(module), PyObject *arguments) {
    PyObject *category = NULL;
    if (!PyArg_UnpackTuple(arguments, "enabled", 0, 1, &category)) {
        return NULL;
    }
    const etch_name *handle = category_resolve(category);
    return handle ? PyBool_FromLong(etch_enabled(handle)) : NULL;
}

static PyObject *define_counter(PyObject *Py_UNUSED(module), PyObject *arguments) {
    const char *name;
    const char *unit;
    if (!PyArg_ParseTuple(arguments, "ss:define_counter", &name, &unit)) {
        return NULL;
    }
    return etch_counter_define(name, unit) == 0 ? Py_NewRef(Py_None) : PyErr_NoMemory();
}

#define WITH_KEYWORDS (METH_FASTCALL | METH_KEYWORDS)

static PyMethodDef functions[] = {
    {"span", _PyCFunction_CAST(span_create), WITH_KEYWORDS,
     "span($module, name, /, *, category='app', **values)\n--\n\n"
     "Time a `with` block, or as a decorator each call of a function."},
    {"annotate", _PyCFunction_CAST(span_annotate_innermost), WITH_KEYWORDS,
     "annotate($module, /, **values)\n--\n\nAdd values to the innermost open span."},
    {"link_out", span_link_out, METH_NOARGS,
     "link_out($module, /)\n--\n\nReturn a number that stands for the innermost open span."},
    {"link_in", span_link_in, METH_O,
     "link_in($module, link, /)\n--\n\nRecord that the link's span caused the innermost open one."},
    {"instant", _PyCFunction_CAST(instant), WITH_KEYWORDS,
     "instant($module, name, /, *, category='app', **values)\n--\n\nRecord a point in time."},
    {"counter", _PyCFunction_CAST(counter), WITH_KEYWORDS,
     "counter($module, name, value, /, *, category='app')\n--\n\nRecord a sample of a quantity."},
    {"define_counter", define_counter, METH_VARARGS,
     "define_counter($module, name, unit, /)\n--\n\nGive a counter its unit."},
    {"enabled", enabled, METH_VARARGS,
     "enabled($module, category='app', /)\n--\n\nIs any session recording the category?"},

    {"set_helpers", _PyCFunction_CAST(helpers_set), METH_FASTCALL, NULL},
    {"name_at", name_at, METH_VARARGS, NULL},
    {"watch_collections", collector_watch, METH_NOARGS, NULL},
    {"run_task", task_run, METH_O, NULL},
    {0},
};

/* Its state is global, as libetch's is, so it needs the GIL and one interpreter. */
static PyModuleDef definition = {
    .m_base = PyModuleDef_HEAD_INIT,
    .m_name = "etch._core",
    .m_size = -1,
    .m_methods = functions,
};

PyMODINIT_FUNC PyInit__core(void) {
    PyObject *module = PyModule_Create(&definition);
    if (!module) {
        return NULL;
    }
    if (names_init() < 0 || code_init() < 0 ||
        PyModule_AddFunctions(module, session_functions) < 0 ||
        PyModule_AddFunctions(module, hook_functions) < 0 ||
        PyModule_AddType(module, &span_type) < 0 || PyModule_AddType(module, &task_type) < 0 ||
        PyModule_AddStringConstant(module, "__version__", ETCH_VERSION) < 0) {
        Py_CLEAR(module);
    }
    return module;
}
