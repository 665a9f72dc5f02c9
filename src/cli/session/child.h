/* Runs a program as a shell would, and waits for it. */
#ifndef ETCH_CLI_SESSION_CHILD_H
#define ETCH_CLI_SESSION_CHILD_H

#include "base/error.h"
#include "base/vector.h"

#include <sys/types.h>

struct process_end {
    pid_t pid;
    int wait_status;
};

/* A zeroed one has not been started. */
struct child {
    pid_t pid;
    /* As env has it: the program's own, 128 and the signal that ended it, or 125 to 127. */
    int status;
    /* Its own end, and those of descendants that their parents left behind. */
    VECTOR(struct process_end) ends;
};

/* Fails if it could not be started. A signal that is sent to etch is passed on, and from here on
 * none of those ends etch, which has the trace to finish. */
bool child_run(struct child *child, const char *const *arguments, struct error *error);
/* Notes the ends that have come since. Returns the wait status of this pid's, or -1. */
int child_find_end(struct child *child, pid_t pid);
void child_free(struct child *child);

#endif
