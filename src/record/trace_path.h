/* Where a trace goes, such that evidence is never overwritten.
 *
 * A live trace is one whose flock is held. STEM is a path less its ".etch". Nothing here allocates,
 * since a forked child opens its file inside an event. */
#ifndef ETCH_RECORD_TRACE_PATH_H
#define ETCH_RECORD_TRACE_PATH_H

#include "record/internal.h"

#include <limits.h>

#define TRACE_ENDING ".etch"

struct trace_path {
    char text[PATH_MAX];
};

/* The length of STEM. */
INTERNAL size_t trace_path_stem_length(const char *path);
/* Copies `pattern`, with the pid for each %p after its first `literal_bytes`. 0 or -errno. */
INTERNAL int trace_path_expand(struct trace_path *path, const char *pattern, size_t literal_bytes);
/* Makes "STEM.<label><number>.etch". */
INTERNAL int trace_path_number(struct trace_path *path, const char *base, const char *label,
                               uint64_t number);

/* These return a locked descriptor of a new, empty file, or -errno, and may change the path. */

/* Takes the path itself, replacing a closed trace and moving a crashed one aside. If it is in use,
 * goes beside it. What is no trace is left alone: -EEXIST. */
INTERNAL int trace_path_claim(struct trace_path *path);
/* Takes the path only if nothing is there. */
INTERNAL int trace_path_create(const struct trace_path *path);
/* Takes STEM.PID.etch, or STEM.PID-N.etch. */
INTERNAL int trace_path_claim_beside(struct trace_path *path);

/* Removes or moves aside what trace_path_claim() would. 0, -EBUSY if it is in use, or -errno. */
INTERNAL int trace_path_vacate(const char *path);

#endif
