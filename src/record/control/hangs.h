/* Fires the triggers of spans that are still open a second past their limits. Under the control
 * lock. */
#ifndef ETCH_RECORD_CONTROL_HANGS_H
#define ETCH_RECORD_CONTROL_HANGS_H

#include "record/os/internal.h"

INTERNAL void hangs_look(void);

#endif
