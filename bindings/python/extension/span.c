#include "span.h"

#include "helpers.h"
#include "open_span.h"

/* One place is kept for "error". */
enum {
    MOST_ANNOTATIONS = MOST_VALUES - 1
};

enum {
    MOST_SPARE_SPANS = 16
};

/* Freed spans, kept because allocating one costs as much as recording it. */
static struct span *spare_spans[MOST_SPARE_SPANS];
static size_t spare_count;

static struct span *span_allocate(void) {
    if (spare_count == 0) {
        return PyObject_GC_New(struct span, &span_type);
    }
    return (struct span *)PyObject_Init((PyObject *)spare_spans[--spare_count], &span_type);
}

static PyObject *span_enter(PyObject *object, PyObject *Py_UNUSED(unused)) {
    struct span *span = (struct span *)object;
    if (span->state != SPAN_CLOSED) {
        return PyErr_Format(PyExc_RuntimeError,
                            "the span %R is already open; call etch.span() for each `with`",
                            span->name_object);
    }
    if (span->name_object == Py_None) {
        return PyErr_Format(PyExc_TypeError, "a span needs a name, unless it decorates a function");
    }
    span->state = SPAN_OPEN_UNRECORDED;
    if (!etch_enabled(span->name.handle)) {
        return Py_NewRef(object);
    }
    struct values values;
    bool has_begun =
        values_from_keywords(&values, &span->keywords) == 0 && open_span_begin(span, &values) == 0;
    values_release(&values);
    if (!has_begun) {
        span->state = SPAN_CLOSED;
        return NULL;
    }
    return Py_NewRef(object);
}

static int gather_end_values(const struct span *span, PyObject *exception_type,
                             struct values *values) {
    values->count = 0;
    PyObject *key;
    PyObject *value;
    for (Py_ssize_t at = 0;
         span->annotations && PyDict_Next(span->annotations, &at, &key, &value);) {
        if (values_add(values, key, value) < 0) {
            return -1;
        }
    }
    if (PyExceptionClass_Check(exception_type) && exception_type != PyExc_GeneratorExit) {
        values->args[values->count] =
            etch_arg_string("error", PyExceptionClass_Name(exception_type));
        values->texts[values->count++] = NULL;
    }
    return 0;
}

static PyObject *span_exit(PyObject *object, PyObject *const *arguments, Py_ssize_t count) {
    struct span *span = (struct span *)object;
    enum span_state state = span->state;
    if (state == SPAN_CLOSED) {
        return PyErr_Format(PyExc_RuntimeError, "the span %R is not open", span->name_object);
    }
    if (state == SPAN_OPEN_ON_TRACK && !span->task && span->thread != thread_get()) {
        return PyErr_Format(
            PyExc_RuntimeError,
            "the span %R began on another thread; join the two with etch.link_out()",
            span->name_object);
    }
    span->state = SPAN_OPEN_UNRECORDED; /* a value's __str__ must not end it a second time */
    int result = 0;
    if (state != SPAN_OPEN_UNRECORDED) {
        struct values values;
        PyObject *annotations = Py_XNewRef(span->annotations);
        result = gather_end_values(span, count > 0 ? arguments[0] : Py_None, &values);
        open_span_end(span, state, &values);
        values_release(&values);
        Py_XDECREF(annotations);
    }
    span->state = SPAN_CLOSED;
    Py_CLEAR(span->annotations);
    return result < 0 ? NULL : Py_NewRef(Py_False);
}

/* `span` is NULL if there is none to add to. The dict is replaced, never changed, since an end
 * that is under way points into the old one. */
static PyObject *annotate(struct span *span, PyObject *const *arguments, Py_ssize_t count,
                          PyObject *names) {
    if (count > 0) {
        return PyErr_Format(PyExc_TypeError, "annotate() takes only keywords, such as rows=3");
    }
    if (!span || !names) {
        Py_RETURN_NONE;
    }
    PyObject *merged = span->annotations ? PyDict_Copy(span->annotations) : PyDict_New();
    for (Py_ssize_t i = 0; merged && i < PyTuple_GET_SIZE(names); i++) {
        if (PyDict_SetItem(merged, PyTuple_GET_ITEM(names, i), arguments[i]) < 0) {
            Py_CLEAR(merged);
        }
    }
    if (!merged) {
        return NULL;
    }
    if (PyDict_GET_SIZE(merged) > MOST_ANNOTATIONS) {
        Py_DECREF(merged);
        return PyErr_Format(PyExc_TypeError, "at most %d values can be added to the span %R",
                            MOST_ANNOTATIONS, span->name_object);
    }
    Py_XSETREF(span->annotations, merged);
    if (!PyObject_GC_IsTracked((PyObject *)span)) {
        PyObject_GC_Track(span);
    }
    Py_RETURN_NONE;
}

static PyObject *span_annotate(PyObject *object, PyObject *const *arguments, Py_ssize_t count,
                               PyObject *names) {
    struct span *span = (struct span *)object;
    if (span->state == SPAN_CLOSED) {
        return PyErr_Format(PyExc_RuntimeError, "the span %R is not open", span->name_object);
    }
    return annotate(span, arguments, count, names);
}

/* libetch links only the spans that are on a track. */
static const struct span *span_to_link(void) {
    const struct span *span = open_span_innermost();
    return span && span->state == SPAN_OPEN_ON_TRACK ? span : NULL;
}

PyObject *span_annotate_innermost(PyObject *Py_UNUSED(module), PyObject *const *arguments,
                                  Py_ssize_t count, PyObject *names) {
    return annotate(open_span_innermost(), arguments, count, names);
}

PyObject *span_link_out(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(unused)) {
    const struct span *span = span_to_link();
    return PyLong_FromUnsignedLongLong(span ? etch_link_out(span->name.handle) : 0);
}

PyObject *span_link_in(PyObject *Py_UNUSED(module), PyObject *link) {
    uint64_t number = PyLong_AsUnsignedLongLong(link);
    if (PyErr_Occurred()) {
        return PyErr_Format(PyExc_TypeError, "link_in() takes a result of link_out(), not %R",
                            link);
    }
    const struct span *span = span_to_link();
    if (span) {
        etch_link_in(span->name.handle, number);
    }
    Py_RETURN_NONE;
}

/* `name` is None to name the spans after the function. */
static PyObject *decorate(PyObject *function, PyObject *name, const struct keywords *keywords) {
    PyObject *options = PyDict_New();
    int result = options ? 0 : -1;
    for (size_t i = 0; result == 0 && i < keywords->count; i++) {
        result = PyDict_SetItem(options, keywords->keys[i], keywords->values[i]);
    }
    PyObject *category = keywords->category ? keywords->category : Py_None;
    PyObject *arguments[] = {function, name, category, options};
    PyObject *wrapper = result == 0 ? helper_call(HELPER_DECORATE, arguments, 4) : NULL;
    Py_XDECREF(options);
    return wrapper;
}

static PyObject *span_call(PyObject *object, PyObject *arguments, PyObject *keywords) {
    struct span *span = (struct span *)object;
    if (PyTuple_GET_SIZE(arguments) != 1 || keywords) {
        return PyErr_Format(PyExc_TypeError, "a span is used in `with`, or decorates one function");
    }
    return decorate(PyTuple_GET_ITEM(arguments, 0), span->name_object, &span->keywords);
}

PyObject *span_create(PyObject *Py_UNUSED(module), PyObject *const *arguments, Py_ssize_t count,
                      PyObject *names) {
    if (count > 1) {
        return PyErr_Format(PyExc_TypeError, "span() takes a name and then keywords, as in "
                                             "span(\"load\", category=\"io\", path=path)");
    }
    struct keywords keywords;
    if (keywords_parse(names, arguments + count, &keywords) < 0) {
        return NULL;
    }
    PyObject *first = count == 1 ? arguments[0] : Py_None;
    if (!PyUnicode_Check(first) && PyCallable_Check(first)) {
        return decorate(first, Py_None, &keywords);
    }
    struct event_name name = {0};
    if (count == 1 && name_resolve(keywords.category, first, &name) < 0) {
        return NULL;
    }
    struct span *span = span_allocate();
    if (!span) {
        return NULL;
    }
    span->state = SPAN_CLOSED;
    span->name = name;
    span->name_object = Py_NewRef(first);
    span->annotations = NULL;
    span->keywords.category = Py_XNewRef(keywords.category);
    span->keywords.count = keywords.count;
    for (size_t i = 0; i < keywords.count; i++) {
        span->keywords.keys[i] = Py_NewRef(keywords.keys[i]);
        span->keywords.values[i] = Py_NewRef(keywords.values[i]);
    }
    if (keywords.count > 0) { /* only values can be part of a cycle */
        PyObject_GC_Track(span);
    }
    return (PyObject *)span;
}

static int span_traverse(PyObject *object, visitproc visit, void *arg) {
    const struct span *span = (struct span *)object;
    Py_VISIT(span->annotations);
    for (size_t i = 0; i < span->keywords.count; i++) {
        Py_VISIT(span->keywords.values[i]);
    }
    return 0;
}

static void span_free(PyObject *object) {
    struct span *span = (struct span *)object;
    PyObject_GC_UnTrack(object);
    Py_DECREF(span->name_object);
    Py_XDECREF(span->annotations);
    Py_XDECREF(span->keywords.category);
    for (size_t i = 0; i < span->keywords.count; i++) {
        Py_DECREF(span->keywords.keys[i]);
        Py_DECREF(span->keywords.values[i]);
    }
    if (spare_count < MOST_SPARE_SPANS) {
        spare_spans[spare_count++] = span;
    } else {
        PyObject_GC_Del(object);
    }
}

static PyMethodDef span_methods[] = {
    {"__enter__", span_enter, METH_NOARGS, NULL},
    {"__exit__", _PyCFunction_CAST(span_exit), METH_FASTCALL, NULL},
    {"annotate", _PyCFunction_CAST(span_annotate), METH_FASTCALL | METH_KEYWORDS,
     "annotate($self, /, **values)\n--\n\nAdd values to this span."},
    {0},
};

PyTypeObject span_type = {
    .ob_base = {PyObject_HEAD_INIT(NULL) 0},
    .tp_name = "etch.Span",
    .tp_doc = "What etch.span() returns: a context manager, and a decorator.",
    .tp_basicsize = sizeof(struct span),
    .tp_flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_GC,
    .tp_call = span_call,
    .tp_methods = span_methods,
    .tp_traverse = span_traverse,
    .tp_dealloc = span_free,
};
