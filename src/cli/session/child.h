/* Runs a program as a shell would, and waits for it. */
#ifndef ETCH_CLI_SESSION_CHILD_H
#define ETCH_CLI_SESSION_CHILD_H

#include "base/error.h"

/* Sets `*status` as env does: the program's own, 128 and the signal that ended it, or 125 to 127
 * with an error if it could not be started. A signal that is sent to etch is passed on, and from
 * here on none of those ends etch, which has the trace to finish. */
bool child_run(const char *const *arguments, int *status, struct error *error);

#endif
