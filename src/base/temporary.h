/* Files with no name, which vanish when they are closed. */
#ifndef ETCH_BASE_TEMPORARY_H
#define ETCH_BASE_TEMPORARY_H

#include "base/error.h"

/* A descriptor in $TMPDIR or /tmp, or -1. */
int temporary_open(struct error *error);

#endif
