/* What a program may say of its threads, and what happens as one ends. */
#ifndef ETCH_RECORD_API_THREAD_H
#define ETCH_RECORD_API_THREAD_H

#include "record/os/internal.h"

/* The destructor of the writers' key. */
INTERNAL void thread_on_exit(void *unused);

#endif
