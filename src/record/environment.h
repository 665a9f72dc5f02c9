/* Starts what the ETCH_* variables ask for. */
#ifndef ETCH_RECORD_ENVIRONMENT_H
#define ETCH_RECORD_ENVIRONMENT_H

#include "record/internal.h"

/* A bad variable gets one line on stderr, and the program runs on untraced. */
INTERNAL void environment_apply(void);

#endif
