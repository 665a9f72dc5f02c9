/* The names that rotation gives to the older parts of a log. */
#ifndef ETCH_READ_GC_LOG_SAVED_ROTATION_H
#define ETCH_READ_GC_LOG_SAVED_ROTATION_H

#include <stddef.h>

/* The length of the part of a path that all files of its log share: "gc.log" of "gc.log.3.gz",
 * "gc.log.0.current" and "gc.log-20260304". */
size_t rotation_stem_length(const char *path);

#endif
