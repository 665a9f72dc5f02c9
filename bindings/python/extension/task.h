/* Which of libetch's tracks a thread's events go to: its own, or that of a task, which is an
 * asyncio task or a greenlet.
 *
 * A task has a fiber only while it has spans open that may outlast an await. Fibers are used
 * again, so a trace has as many as there were such tasks at once. The GIL guards all of this. */
#ifndef ETCH_PYTHON_TASK_H
#define ETCH_PYTHON_TASK_H

#include <Python.h>

#include <etch/etch.h>

/* A function that function tracing has a span open for. */
struct open_call {
    const etch_name *name;
    const void *generator; /* as running_generator() gives it; NULL for a plain function */
};

struct task {
    PyObject ob_base;
    bool is_in_greenlet; /* so any call may suspend it, and not only an await */
    etch_fiber *fiber;
    size_t holders; /* of the fiber: open spans and open calls */
    struct span *innermost;
    struct open_call *calls;
    size_t call_count;
    size_t call_capacity;
};

struct thread {
    struct task *task; /* the one that is running, or NULL */
    struct span *innermost;
    uint64_t context_version; /* the interpreter's when `task` was last checked, plus one */
    int naming_attempts;
};

extern PyTypeObject task_type;

struct thread *thread_get(void);
/* Gives libetch the thread's Python name, if it has not got it yet. */
int thread_announce(struct thread *thread);
/* Says that a step of `task` begins, or for NULL that one has ended. */
void thread_set_task(struct thread *thread, struct task *task);
/* Makes sure of `thread->task`, which a step that nothing told of may have changed. */
int thread_check_task(struct thread *thread, const PyThreadState *interpreter_thread);

/* The task whose fiber the thread's events go to, or NULL. */
static inline struct task *thread_fiber_task(const struct thread *thread) {
    return thread->task && thread->task->fiber ? thread->task : NULL;
}

/* The task whose fiber a new span belongs on, or NULL for the thread's own track. */
static inline struct task *thread_task_for_span(const struct thread *thread, bool awaits) {
    struct task *task = thread->task;
    return task && (awaits || task->fiber || task->is_in_greenlet) ? task : NULL;
}

/* Sends the thread's events to the fiber of `task`, which may be NULL or have none. */
static inline void task_switch_fiber(const struct task *task) {
    etch_fiber_switch(task ? task->fiber : NULL);
}

/* Gives the running task a fiber if it has none, and keeps it until task_release_fiber(). */
int task_hold_fiber(struct task *task);
void task_release_fiber(struct task *task, const struct thread *thread);

/* Takes the task whose step is about to run, or None once the step is over. */
PyObject *task_run(PyObject *module, PyObject *task);

#endif
