#include "task.h"

#include "helpers.h"

#include <structmember.h>

/* Function tracing sees a new thread's first calls before the threading module knows its name. */
enum {
    MOST_NAMING_ATTEMPTS = 64
};

static _Thread_local struct thread this_thread;

static etch_fiber **idle_fibers;
static size_t idle_count;
static size_t idle_capacity;

struct thread *thread_get(void) {
    return &this_thread;
}

int thread_announce(struct thread *thread) {
    if (thread->naming_attempts >= MOST_NAMING_ATTEMPTS) {
        return 0;
    }
    thread->naming_attempts++;
    PyObject *name = helper_call(HELPER_THREAD_NAME, NULL, 0);
    if (!name) {
        return -1;
    }
    if (PyBytes_Check(name)) {
        thread->naming_attempts = MOST_NAMING_ATTEMPTS;
        etch_thread_name(PyBytes_AS_STRING(name));
    }
    Py_DECREF(name);
    return 0;
}

static struct task *as_task(PyObject *object) {
    return Py_IS_TYPE(object, &task_type) ? (struct task *)object : NULL;
}

void thread_set_task(struct thread *thread, struct task *task) {
    thread->context_version = 0;
    if (task == thread->task) {
        return;
    }
    if (thread_fiber_task(thread) || (task && task->fiber)) {
        task_switch_fiber(task);
    }
    Py_XINCREF(task);
    Py_XSETREF(thread->task, task);
}

/* The version changes whenever a task starts or stops running, as its context does. */
int thread_check_task(struct thread *thread, const PyThreadState *interpreter_thread) {
    if (thread->context_version == interpreter_thread->context_ver + 1) {
        return 0;
    }
    PyObject *task = helper_call(HELPER_CURRENT_TASK, NULL, 0);
    if (!task) {
        return -1;
    }
    thread_set_task(thread, as_task(task));
    thread->context_version = interpreter_thread->context_ver + 1;
    Py_DECREF(task);
    return 0;
}

PyObject *task_run(PyObject *Py_UNUSED(module), PyObject *task) {
    thread_set_task(&this_thread, as_task(task));
    Py_RETURN_NONE;
}

int task_hold_fiber(struct task *task) {
    if (!task->fiber) {
        task->fiber = idle_count > 0 ? idle_fibers[--idle_count] : etch_fiber_create("task");
        if (!task->fiber) {
            PyErr_NoMemory();
            return -1;
        }
        task_switch_fiber(task);
    }
    task->holders++;
    return 0;
}

static void keep_idle_fiber(etch_fiber *fiber) {
    if (idle_count == idle_capacity) {
        size_t capacity = 2 * idle_capacity + 16;
        etch_fiber **grown = PyMem_Realloc(idle_fibers, capacity * sizeof *grown);
        if (!grown) {
            etch_fiber_destroy(fiber);
            return;
        }
        idle_fibers = grown;
        idle_capacity = capacity;
    }
    idle_fibers[idle_count++] = fiber;
}

void task_release_fiber(struct task *task, const struct thread *thread) {
    if (--task->holders > 0) {
        return;
    }
    if (task == thread->task) {
        etch_fiber_switch(NULL);
    }
    keep_idle_fiber(task->fiber);
    task->fiber = NULL;
}

/* A task that was abandoned may still have calls open. They become incomplete. */
static void task_free(PyObject *object) {
    struct task *task = (struct task *)object;
    etch_fiber_destroy(task->fiber);
    PyMem_Free(task->calls);
    Py_TYPE(object)->tp_free(object);
}

static PyMemberDef task_members[] = {
    {"is_in_greenlet", T_BOOL, offsetof(struct task, is_in_greenlet), 0, NULL},
    {0},
};

PyTypeObject task_type = {
    .ob_base = {PyObject_HEAD_INIT(NULL) 0},
    .tp_name = "etch._core.Task",
    .tp_doc = "The spans that an asyncio task or a greenlet has open.",
    .tp_basicsize = sizeof(struct task),
    .tp_flags = Py_TPFLAGS_DEFAULT,
    .tp_members = task_members,
    .tp_new = PyType_GenericNew,
    .tp_dealloc = task_free,
};
