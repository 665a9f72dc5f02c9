/* libetch's control calls, for etch/_session.py. A failure is an OSError with its errno. */
#ifndef ETCH_PYTHON_SESSION_H
#define ETCH_PYTHON_SESSION_H

#include <Python.h>

extern PyMethodDef session_functions[];

#endif
