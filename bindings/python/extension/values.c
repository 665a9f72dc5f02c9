#include "values.h"

int keywords_parse(PyObject *names, PyObject *const *given, struct keywords *keywords) {
    keywords->category = NULL;
    keywords->count = 0;
    for (Py_ssize_t i = 0; names && i < PyTuple_GET_SIZE(names); i++) {
        PyObject *key = PyTuple_GET_ITEM(names, i);
        if (PyUnicode_GET_LENGTH(key) == sizeof "category" - 1 &&
            PyUnicode_CompareWithASCIIString(key, "category") == 0) {
            keywords->category = given[i];
        } else if (keywords->count == MOST_VALUES) {
            PyErr_Format(PyExc_TypeError, "an event takes at most %d values, so %R is one too many",
                         MOST_VALUES, key);
            return -1;
        } else {
            keywords->keys[keywords->count] = key;
            keywords->values[keywords->count++] = given[i];
        }
    }
    return 0;
}

/* What str() gives, in UTF-8. A program must not fail only because a session is listening, so a
 * value whose __str__ raises is recorded as the name of its type. */
static PyObject *encode(PyObject *value) {
    PyObject *text = PyObject_Str(value);
    if (!text && PyErr_ExceptionMatches(PyExc_Exception)) {
        PyErr_Clear();
        return PyBytes_FromFormat("<%s>", Py_TYPE(value)->tp_name);
    }
    PyObject *bytes = text ? PyUnicode_AsEncodedString(text, "utf-8", "backslashreplace") : NULL;
    Py_XDECREF(text);
    return bytes;
}

/* From 2**63 up to 2**128, which is the size of a trace id. False for any other. */
static bool convert_large_integer(const char *key, PyObject *value, etch_arg *arg) {
    PyObject *half_bits = PyLong_FromLong(64);
    PyObject *upper = half_bits ? PyNumber_Rshift(value, half_bits) : NULL;
    uint64_t high = upper ? PyLong_AsUnsignedLongLong(upper) : 0;
    Py_XDECREF(upper);
    Py_XDECREF(half_bits);
    if (PyErr_Occurred()) {
        PyErr_Clear();
        return false;
    }
    uint64_t low = PyLong_AsUnsignedLongLongMask(value);
    *arg = high ? etch_arg_u128(key, high, low) : etch_arg_uint(key, low);
    return true;
}

/* False for a value that has to be encoded first. */
static bool convert_directly(const char *key, PyObject *value, etch_arg *arg) {
    if (PyBool_Check(value)) {
        *arg = etch_arg_bool(key, value == Py_True);
    } else if (PyLong_Check(value)) {
        int overflow;
        *arg = etch_arg_int(key, PyLong_AsLongLongAndOverflow(value, &overflow));
        return !overflow || convert_large_integer(key, value, arg);
    } else if (PyUnicode_Check(value)) {
        Py_ssize_t length;
        const char *text = PyUnicode_AsUTF8AndSize(value, &length);
        if (!text) {
            PyErr_Clear(); /* it has a lone surrogate, as a file's name may */
            return false;
        }
        *arg = etch_arg_str(key, text, (size_t)length);
    } else if (PyFloat_Check(value)) {
        *arg = etch_arg_double(key, PyFloat_AS_DOUBLE(value));
    } else if (PyBytes_Check(value)) {
        *arg = etch_arg_str(key, PyBytes_AS_STRING(value), (size_t)PyBytes_GET_SIZE(value));
    } else if (value == Py_None) {
        *arg = etch_arg_string(key, NULL);
    } else {
        return false;
    }
    return true;
}

int values_add(struct values *values, PyObject *key, PyObject *value) {
    const char *key_text = PyUnicode_AsUTF8(key);
    if (!key_text) {
        return -1;
    }
    etch_arg *arg = &values->args[values->count];
    PyObject *bytes = NULL;
    if (!convert_directly(key_text, value, arg)) {
        bytes = encode(value);
        if (!bytes) {
            return -1;
        }
        convert_directly(key_text, bytes, arg);
    }
    values->texts[values->count++] = bytes;
    return 0;
}

int values_from_keywords(struct values *values, const struct keywords *keywords) {
    values->count = 0;
    for (size_t i = 0; i < keywords->count; i++) {
        if (values_add(values, keywords->keys[i], keywords->values[i]) < 0) {
            return -1;
        }
    }
    return 0;
}

void values_release(struct values *values) {
    for (size_t i = 0; i < values->count; i++) {
        Py_XDECREF(values->texts[i]);
    }
}
