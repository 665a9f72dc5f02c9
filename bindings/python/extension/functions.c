/* On a thread's own track, a generator is one span for each stretch that it runs, so spans nest as
 * frames do and need no bookkeeping. On a task's fiber, a coroutine is one span from its start to
 * its return, and the task's list of open calls tells a resumption from a start. */
#include "functions.h"

#include "code.h"
#include "helpers.h"
#include "names.h"
#include "suspension.h"
#include "task.h"

bool functions_are_traced;

/* What each event starts from. */
struct call {
    struct open_call identity;
    bool is_coroutine;
    struct thread *thread;
};

static int name_function(PyCodeObject *code, PyObject *globals, struct code_facts *facts) {
    globals = globals ? globals : PyEval_GetGlobals();
    PyObject *arguments[] = {(PyObject *)code, globals ? globals : Py_None};
    PyObject *name = helper_call(HELPER_FUNCTION_NAME, arguments, 2);
    if (!name) {
        return -1;
    }
    facts->name = name_unwrap(name);
    facts->is_named = true;
    functions_are_traced = true;
    Py_DECREF(name);
    return 0;
}

/* How many of the task's open calls are this one or inside it. 0 if it is not open. */
static size_t depth_from_top(const struct task *task, struct open_call wanted) {
    for (size_t depth = 1; depth <= task->call_count; depth++) {
        const struct open_call *open = &task->calls[task->call_count - depth];
        if (open->name == wanted.name && open->generator == wanted.generator) {
            return depth;
        }
    }
    return 0;
}

static int push_call(struct task *task, struct open_call call) {
    if (task->call_count == task->call_capacity) {
        size_t capacity = 2 * task->call_capacity + 16;
        struct open_call *grown = PyMem_Realloc(task->calls, capacity * sizeof *grown);
        if (!grown) {
            PyErr_NoMemory();
            return -1;
        }
        task->calls = grown;
        task->call_capacity = capacity;
    }
    if (task_hold_fiber(task) < 0) {
        return -1;
    }
    task->calls[task->call_count++] = call;
    return 0;
}

static int enter(const struct call *call) {
    if (thread_announce(call->thread) < 0) {
        return -1;
    }
    struct task *task = thread_task_for_span(call->thread, call->is_coroutine);
    if (task && call->identity.generator && depth_from_top(task, call->identity) > 0) {
        return 0;
    }
    if (task && push_call(task, call->identity) < 0) {
        return -1;
    }
    etch_begin(call->identity.name, NULL, NULL, 0);
    return 0;
}

static void leave_in_task(const struct call *call, struct task *task, bool is_yield) {
    size_t depth = depth_from_top(task, call->identity);
    if (depth == 0) { /* it began before the task had a fiber */
        etch_fiber_switch(NULL);
        etch_end(call->identity.name, NULL, 0);
        task_switch_fiber(task);
        return;
    }
    /* So the task has stopped running, whatever event loop it is on. */
    if (is_yield && call->is_coroutine && depth == task->call_count) {
        thread_set_task(call->thread, NULL);
        return;
    }
    /* A generator with a coroutine open inside it is passing that one's await on. */
    if (is_yield && (call->is_coroutine || depth > 1)) {
        return;
    }
    while (depth-- > 0) {
        etch_end(task->calls[--task->call_count].name, NULL, 0);
        task_release_fiber(task, call->thread);
    }
}

int functions_record(enum call_event event, PyCodeObject *code, PyObject *globals) {
    struct code_facts *facts = code_facts(code);
    if (!facts || (!facts->is_named && name_function(code, globals, facts) < 0)) {
        return -1;
    }
    if (!facts->name) {
        return 0;
    }
    PyThreadState *interpreter_thread = PyThreadState_Get();
    const void *generator = code_can_suspend(code) ? running_generator(interpreter_thread) : NULL;
    struct call call = {{facts->name, generator}, code->co_flags & CO_COROUTINE, thread_get()};
    if (thread_check_task(call.thread, interpreter_thread) < 0) {
        return -1;
    }
    if (event == CALL_ENTERS) {
        return enter(&call);
    }
    struct task *task = thread_fiber_task(call.thread);
    if (task) {
        leave_in_task(&call, task, event == CALL_YIELDS);
    } else {
        etch_end(facts->name, NULL, 0);
    }
    return 0;
}
