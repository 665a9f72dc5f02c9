/* The block that holds a span is not always in the frame that enters it. A function decorated with
 * contextlib.contextmanager, or any __enter__ method, may enter a span for its caller's block. */
#include "suspension.h"

#include "code.h"
#include "helpers.h"

/* As in etch/_bytecode.py. */
enum {
    BLOCK_AWAITS = 1,
    BLOCK_YIELDS = 2,
    BLOCK_IS_ELSEWHERE = 4
};

/* The BLOCK_ flags of the instruction that the frame is running, or -1. */
static int block_of_frame(PyFrameObject *frame) {
    PyCodeObject *code = frame_code(frame);
    struct code_facts *facts = code_facts(code);
    if (!facts) {
        return -1;
    }
    if (!facts->suspensions) {
        PyObject *table = helper_call(HELPER_SUSPENSIONS, (PyObject *[]){(PyObject *)code}, 1);
        if (!table) {
            return -1;
        }
        Py_XSETREF(facts->suspensions, table);
    }
    int offset = PyFrame_GetLasti(frame);
    bool is_listed = offset >= 0 && offset < PyBytes_GET_SIZE(facts->suspensions);
    return is_listed ? PyBytes_AS_STRING(facts->suspensions)[offset] : 0;
}

static bool is_enter_method(PyFrameObject *frame) {
    PyCodeObject *code = frame_code(frame);
    return PyUnicode_CompareWithASCIIString(code->co_name, "__enter__") == 0 ||
           PyUnicode_CompareWithASCIIString(code->co_name, "__aenter__") == 0;
}

/* Tasks differ in their outermost coroutine and in their context, though not always in both. */
static uint64_t task_id(const PyThreadState *interpreter_thread) {
    const _PyErr_StackItem *outermost = interpreter_thread->exc_info;
    while (outermost->previous_item && outermost->previous_item->previous_item) {
        outermost = outermost->previous_item;
    }
    return (uintptr_t)outermost ^ (uint64_t)(uintptr_t)interpreter_thread->context << 20;
}

int suspension_find(PyThreadState *interpreter_thread, struct suspension *suspension) {
    suspension->async_id = task_id(interpreter_thread);
    PyFrameObject *frame = PyThreadState_GetFrame(interpreter_thread);
    int block = 0;
    while (frame && (block = block_of_frame(frame)) > 0) {
        suspension->awaits |= (block & BLOCK_AWAITS) != 0;
        if (block == BLOCK_AWAITS) {
            break;
        }
        suspension->outlives_frame = true;
        PyFrameObject *caller = PyFrame_GetBack(frame);
        if (block & BLOCK_YIELDS && !(caller && is_enter_method(caller))) {
            suspension->yields = true;
            suspension->async_id = (uintptr_t)suspension->holder;
            Py_XDECREF(caller);
            break;
        }
        if (code_can_suspend(frame_code(frame)) && suspension->holder->previous_item) {
            suspension->holder = suspension->holder->previous_item;
        }
        Py_SETREF(frame, caller);
    }
    Py_XDECREF(frame);
    return block < 0 ? -1 : 0;
}
