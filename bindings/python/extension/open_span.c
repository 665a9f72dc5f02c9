/* A span is recorded in one of three ways, chosen as it begins:
 *
 * - If nothing in its block can suspend, it goes on the track that is running.
 * - If its block awaits, in a task whose steps we are told of, it goes on that task's fiber.
 * - Otherwise other work may interleave with it unseen, so it is an async span. So is one that
 *   outlives the call that enters it while calls are spans too, since the two cannot nest.
 *
 * Each track has a list of its open spans, innermost first. Async spans are in lists by holder. */
#include "open_span.h"

#include "functions.h"
#include "suspension.h"

enum {
    ASYNC_LISTS = 4093
};

static struct span *async_lists[ASYNC_LISTS];
static uint64_t last_serial;

static struct span **async_list(const void *holder) {
    return &async_lists[(uintptr_t)holder % ASYNC_LISTS];
}

static struct span **track_list(struct thread *thread, struct task *task) {
    return task ? &task->innermost : &thread->innermost;
}

static void list_push(struct span **list, struct span *span, enum span_state state) {
    span->state = state;
    span->serial = ++last_serial;
    span->outer = *list;
    *list = (struct span *)Py_NewRef(span);
}

static void list_remove(struct span **place, struct span *span) {
    while (*place && *place != span) {
        place = &(*place)->outer;
    }
    if (*place) {
        *place = span->outer;
        Py_DECREF(span);
    }
}

static int begin_on_track(struct span *span, struct thread *thread, bool awaits,
                          const struct values *values) {
    struct task *task = thread_task_for_span(thread, awaits);
    if (task && task_hold_fiber(task) < 0) {
        return -1;
    }
    Py_XINCREF(task);
    span->task = task;
    span->thread = thread;
    list_push(track_list(thread, task), span, SPAN_OPEN_ON_TRACK);
    span->token = etch_scope_begin(span->name.handle, span->name.sub, values->args, values->count);
    return 0;
}

int open_span_begin(struct span *span, const struct values *values) {
    struct thread *thread = thread_get();
    PyThreadState *interpreter_thread = PyThreadState_Get();
    if (thread_announce(thread) < 0 || thread_check_task(thread, interpreter_thread) < 0) {
        return -1;
    }
    struct suspension suspension = {.holder = interpreter_thread->exc_info};
    if ((running_generator(interpreter_thread) || functions_are_traced) &&
        suspension_find(interpreter_thread, &suspension) < 0) {
        return -1;
    }
    span->holder = suspension.holder;
    bool can_nest = !suspension.yields && (!suspension.awaits || thread->task) &&
                    !(suspension.outlives_frame && functions_are_traced);
    if (can_nest) {
        return begin_on_track(span, thread, suspension.awaits, values);
    }
    list_push(async_list(span->holder), span, SPAN_OPEN_ASYNC);
    span->token = suspension.async_id;
    etch_async_begin(span->name.handle, span->name.sub, span->token, values->args, values->count);
    return 0;
}

/* A coroutine that is closed or collected ends its spans from outside its task. */
static void end_on_track(struct span *span, const struct values *values) {
    struct thread *thread = thread_get();
    bool is_elsewhere = span->task != thread_fiber_task(thread);
    if (is_elsewhere) {
        task_switch_fiber(span->task);
    }
    struct span **list = track_list(thread, span->task);
    if (values->count > 0 && *list == span) {
        etch_args(span->name.handle, values->args, values->count);
    }
    etch_scope_end(span->token);
    if (is_elsewhere) {
        task_switch_fiber(thread->task);
    }

    list_remove(list, span);
    if (span->task) {
        task_release_fiber(span->task, thread);
        Py_CLEAR(span->task);
    }
}

void open_span_end(struct span *span, enum span_state state, const struct values *values) {
    if (state == SPAN_OPEN_ON_TRACK) {
        end_on_track(span, values);
        return;
    }
    etch_async_end(span->name.handle, span->name.sub, span->token, values->args, values->count);
    list_remove(async_list(span->holder), span);
}

/* An async span counts only while the generator or coroutine that holds it is running. */
struct span *open_span_innermost(void) {
    struct thread *thread = thread_get();
    struct span *on_track = *track_list(thread, thread_fiber_task(thread));
    for (const _PyErr_StackItem *holder = PyThreadState_Get()->exc_info; holder;
         holder = holder->previous_item) {
        struct span *async = *async_list(holder);
        while (async && async->holder != holder) {
            async = async->outer;
        }
        if (on_track && on_track->holder == holder) {
            return async && async->serial > on_track->serial ? async : on_track;
        }
        if (async) {
            return async;
        }
    }
    return on_track;
}
