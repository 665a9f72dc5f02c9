/* Starts what the ETCH_* variables ask for. */
#ifndef ETCH_RECORD_CONTROL_ENVIRONMENT_H
#define ETCH_RECORD_CONTROL_ENVIRONMENT_H

#include "record/os/internal.h"

/* Under the control lock. A bad variable gets one line on stderr, and the program runs on untraced.
 */
INTERNAL void environment_apply(void);

#endif
