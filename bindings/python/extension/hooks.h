/* How the interpreter tells us of calls, for functions.h. */
#ifndef ETCH_PYTHON_HOOKS_H
#define ETCH_PYTHON_HOOKS_H

#include <Python.h>

/* In Python 3.11, hook_evaluation(). Later, on_enter(), on_yield() and on_return(), which are
 * callbacks for sys.monitoring. */
extern PyMethodDef hook_functions[];

#endif
