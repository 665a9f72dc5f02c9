/* Begins and ends spans, and knows which one the running code is in. */
#ifndef ETCH_PYTHON_OPEN_SPAN_H
#define ETCH_PYTHON_OPEN_SPAN_H

#include "names.h"
#include "task.h"
#include "values.h"

enum span_state {
    SPAN_CLOSED,
    SPAN_OPEN_UNRECORDED,
    SPAN_OPEN_ON_TRACK,
    SPAN_OPEN_ASYNC
};

struct span {
    PyObject ob_base;
    enum span_state state;
    struct event_name name;
    PyObject *name_object; /* None in a decorator that names spans after its function */
    PyObject *annotations; /* NULL, or a dict of the values that go with the end */

    /* While it is recorded, when a list of open spans holds a reference to it. */
    uint64_t token;     /* of the scope, or the async id */
    uint64_t serial;    /* greater for one that began later */
    const void *holder; /* as in struct suspension */
    struct span *outer; /* the next in its list */
    struct thread *thread;
    struct task *task; /* NULL unless it is on a task's fiber */

    struct keywords keywords; /* with references of their own */
};

/* Records the begin, and sets the span's state. */
int open_span_begin(struct span *span, const struct values *values);
/* `state` is the one that open_span_begin() set. */
void open_span_end(struct span *span, enum span_state state, const struct values *values);
/* NULL if there is none. */
struct span *open_span_innermost(void);

#endif
