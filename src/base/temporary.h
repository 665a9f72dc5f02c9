/* Files with no name, which vanish when they are closed, however the process ends. */
#ifndef ETCH_BASE_TEMPORARY_H
#define ETCH_BASE_TEMPORARY_H

#include "base/error.h"

/* $TMPDIR; or else /var/tmp, since /tmp is often held in memory; or else /tmp. */
const char *temporary_folder(void);
/* A descriptor in that folder, or -1. */
int temporary_open(struct error *error);

#endif
