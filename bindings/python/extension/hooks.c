#include "hooks.h"

#include "code.h"
#include "functions.h"

#if PY_VERSION_HEX >= 0x030C0000

static PyObject *on_event(enum call_event event, PyObject *const *arguments, Py_ssize_t count) {
    if (count == 0 || !PyCode_Check(arguments[0])) {
        return PyErr_Format(PyExc_TypeError, "the first argument must be a code object");
    }
    return functions_record(event, (PyCodeObject *)arguments[0], NULL) ? NULL : Py_NewRef(Py_None);
}

static PyObject *on_enter(PyObject *Py_UNUSED(self), PyObject *const *arguments, Py_ssize_t count) {
    return on_event(CALL_ENTERS, arguments, count);
}

static PyObject *on_yield(PyObject *Py_UNUSED(self), PyObject *const *arguments, Py_ssize_t count) {
    return on_event(CALL_YIELDS, arguments, count);
}

static PyObject *on_return(PyObject *Py_UNUSED(self), PyObject *const *arguments,
                           Py_ssize_t count) {
    return on_event(CALL_RETURNS, arguments, count);
}

PyMethodDef hook_functions[] = {
    {"on_enter", _PyCFunction_CAST(on_enter), METH_FASTCALL, NULL},
    {"on_yield", _PyCFunction_CAST(on_yield), METH_FASTCALL, NULL},
    {"on_return", _PyCFunction_CAST(on_return), METH_FASTCALL, NULL},
    {0},
};

#else

/* Python 3.11 has no sys.monitoring, and a profile function slows every instruction. So we wrap
 * the evaluation of each frame, as PEP 523 allows. */
#include <internal/pycore_frame.h>
#include <pthread.h>

static _Thread_local uintptr_t stack_middle;

/* With the hook, a Python call takes room on the C stack, which it otherwise does not. */
static bool stack_is_half_used(void) {
    pthread_attr_t attributes;
    if (!stack_middle) {
        void *lowest = NULL;
        size_t bytes = 2;
        if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
            pthread_attr_getstack(&attributes, &lowest, &bytes);
            pthread_attr_destroy(&attributes);
        }
        stack_middle = (uintptr_t)lowest + bytes / 2;
    }
    return (uintptr_t)__builtin_frame_address(0) < stack_middle;
}

/* Early releases of 3.11 inline a hot __getitem__ past the hook, but only if the function's version
 * fits in 16 bits. Versions must differ, and the interpreter counts its own up from 1. */
static void prevent_inlining(const _PyInterpreterFrame *frame) {
    static uint32_t next_version = UINT32_MAX;
    if (Py_Version < 0x030B0700 && frame->f_code->co_argcount == 2 &&
        frame->f_func->func_version <= UINT16_MAX && next_version > INT32_MAX) {
        frame->f_func->func_version = next_version--;
    }
}

/* It keeps any exception that the frame is handling, and raises none of its own. */
static __attribute__((noinline)) bool record(enum call_event event, _PyInterpreterFrame *frame,
                                             bool has_exception) {
    PyObject *type;
    PyObject *value;
    PyObject *traceback;
    if (has_exception) {
        PyErr_Fetch(&type, &value, &traceback);
    }
    bool is_recorded = functions_record(event, frame->f_code, frame->f_globals) == 0;
    if (!is_recorded) {
        if (PyErr_ExceptionMatches(PyExc_KeyboardInterrupt)) {
            PyErr_SetInterrupt();
        }
        PyErr_Clear();
    }
    if (has_exception) {
        PyErr_Restore(type, value, traceback);
    }
    return is_recorded;
}

static PyObject *evaluate(PyThreadState *thread, _PyInterpreterFrame *frame, int is_thrown_into) {
    if (stack_is_half_used()) {
        _PyInterpreterState_SetEvalFrameFunc(thread->interp, _PyEval_EvalFrameDefault);
        PyObject *result = _PyEval_EvalFrameDefault(thread, frame, is_thrown_into);
        _PyInterpreterState_SetEvalFrameFunc(thread->interp, evaluate);
        return result;
    }
    prevent_inlining(frame);
    bool is_generator = frame->owner == FRAME_OWNED_BY_GENERATOR;
    bool only_makes_generator = code_can_suspend(frame->f_code) && !is_generator;
    if (thread->tracing || only_makes_generator || !record(CALL_ENTERS, frame, is_thrown_into)) {
        return _PyEval_EvalFrameDefault(thread, frame, is_thrown_into);
    }
    PyObject *result = _PyEval_EvalFrameDefault(thread, frame, is_thrown_into);
    bool yields = is_generator && _PyFrame_GetGenerator(frame)->gi_frame_state == FRAME_SUSPENDED;
    record(yields ? CALL_YIELDS : CALL_RETURNS, frame, !result);
    return result;
}

static PyObject *hook_evaluation(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(unused)) {
    _PyInterpreterState_SetEvalFrameFunc(PyInterpreterState_Get(), evaluate);
    Py_RETURN_NONE;
}

PyMethodDef hook_functions[] = {
    {"hook_evaluation", hook_evaluation, METH_NOARGS, NULL},
    {0},
};

#endif
