/* An interned name lasts as long as the process, so only the first names of a category are
 * interned. A program that makes names without end has the rest copied into each event. */
#include "names.h"

enum {
    MOST_NAMES_IN_CATEGORY = 8192,
    RECENT_NAMES = 251
};

static PyObject *default_category;
static PyObject *names_by_category; /* {category: {name: the address of its handle}} */

/* A literal is the same object at each call, so it is found here by its address alone. */
static struct recent_name {
    PyObject *category;
    PyObject *name;
    struct event_name resolved;
} recent_names[RECENT_NAMES];

static const char capsule_name[] = "etch.name";

int names_init(void) {
    default_category = PyUnicode_InternFromString("app");
    names_by_category = PyDict_New();
    return default_category && names_by_category ? 0 : -1;
}

static int require_str(PyObject *text, const char *role) {
    if (PyUnicode_Check(text)) {
        return 0;
    }
    PyErr_Format(PyExc_TypeError, "the %s must be a str, not %s", role, Py_TYPE(text)->tp_name);
    return -1;
}

static const char *c_string(PyObject *text, const char *role) {
    Py_ssize_t length;
    const char *bytes = PyUnicode_AsUTF8AndSize(text, &length);
    if (bytes && strlen(bytes) != (size_t)length) {
        PyErr_Format(PyExc_ValueError, "the %s %R has a NUL character", role, text);
        return NULL;
    }
    return bytes;
}

static PyObject *wrap(const etch_name *handle) {
    return handle ? PyCapsule_New((void *)handle, capsule_name, NULL) : PyErr_NoMemory();
}

const etch_name *name_unwrap(PyObject *object) {
    return PyCapsule_IsValid(object, capsule_name) ? PyCapsule_GetPointer(object, capsule_name)
                                                   : NULL;
}

PyObject *name_at(PyObject *Py_UNUSED(module), PyObject *arguments) {
    const char *category;
    const char *name;
    PyObject *file;
    unsigned line;
    if (!PyArg_ParseTuple(arguments, "ssO&I", &category, &name, PyUnicode_FSConverter, &file,
                          &line)) {
        return NULL;
    }
    const etch_name *handle = etch_intern_at(category, name, PyBytes_AS_STRING(file), line);
    Py_DECREF(file);
    return wrap(handle);
}

const etch_name *category_resolve(PyObject *category) {
    category = category ? category : default_category;
    if (require_str(category, "category") < 0) {
        return NULL;
    }
    const char *text = c_string(category, "category");
    const etch_name *handle = text ? etch_intern(text, NULL) : NULL;
    if (text && !handle) {
        PyErr_NoMemory();
    }
    return handle;
}

/* A borrowed reference. */
static PyObject *names_of_category(PyObject *category) {
    if (require_str(category, "category") < 0) {
        return NULL;
    }
    PyObject *names = PyDict_GetItemWithError(names_by_category, category);
    if (names || PyErr_Occurred()) {
        return names;
    }
    PyObject *empty = PyDict_New();
    names = empty ? PyDict_SetDefault(names_by_category, category, empty) : NULL;
    Py_XDECREF(empty);
    return names;
}

static int resolve_new_name(PyObject *names, PyObject *category, PyObject *name,
                            struct event_name *resolved) {
    const char *category_text = c_string(category, "category");
    const char *name_text = category_text ? c_string(name, "name") : NULL;
    if (!name_text) {
        return -1;
    }
    if (PyDict_GET_SIZE(names) >= MOST_NAMES_IN_CATEGORY) {
        *resolved = (struct event_name){etch_intern(category_text, NULL), name_text};
        return 0;
    }
    *resolved = (struct event_name){etch_intern(category_text, name_text), NULL};
    PyObject *number = PyLong_FromVoidPtr((void *)resolved->handle);
    int result = number ? PyDict_SetItem(names, name, number) : -1;
    Py_XDECREF(number);
    return result;
}

static int look_up(PyObject *category, PyObject *name, struct event_name *resolved) {
    if (!PyUnicode_Check(name)) {
        *resolved = (struct event_name){name_unwrap(name), NULL};
        return resolved->handle ? 0 : require_str(name, "name");
    }
    PyObject *names = names_of_category(category);
    PyObject *known = names ? PyDict_GetItemWithError(names, name) : NULL;
    if (known) {
        *resolved = (struct event_name){PyLong_AsVoidPtr(known), NULL};
        return 0;
    }
    return PyErr_Occurred() ? -1 : resolve_new_name(names, category, name, resolved);
}

int name_resolve(PyObject *category, PyObject *name, struct event_name *resolved) {
    category = category ? category : default_category;
    struct recent_name *recent = &recent_names[(uintptr_t)name % RECENT_NAMES];
    if (recent->name == name && recent->category == category) {
        *resolved = recent->resolved;
        return 0;
    }
    if (look_up(category, name, resolved) < 0) {
        return -1;
    }
    struct recent_name replaced = *recent;
    *recent = (struct recent_name){Py_NewRef(category), Py_NewRef(name), *resolved};
    Py_XDECREF(replaced.category);
    Py_XDECREF(replaced.name);
    return 0;
}
