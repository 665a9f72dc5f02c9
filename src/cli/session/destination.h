/* The path that record or attach will leave a trace at.
 *
 * It is locked meanwhile, as a live trace is, so sessions that are given the path go beside it.
 * A crashed trace that was there is renamed at once, so that it can be read while the program runs
 * again. Anything else stays until the new trace replaces it. */
#ifndef ETCH_CLI_SESSION_DESTINATION_H
#define ETCH_CLI_SESSION_DESTINATION_H

#include "base/error.h"
#include "format/files/path.h"

#include <limits.h>

struct trace_destination {
    const char *name;    /* as the user gave it */
    char path[PATH_MAX]; /* absolute, with links followed */
    int lock;
    bool is_placeholder; /* nothing was there */
    bool has_content;
    struct trace_path crashed; /* where the crashed trace that was at the path is now; or empty */
};

bool destination_reserve(struct trace_destination *destination, const char *name,
                         struct error *error);
/* Ends the reservation, and moves the finished trace at `path` into place. */
bool destination_fill(struct trace_destination *destination, const char *path, struct error *error);
/* Ends the reservation, if that is still to do. With no new trace, a crashed one comes back. */
void destination_release(struct trace_destination *destination);

#endif
