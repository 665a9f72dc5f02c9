/* `etch record --gc` for runtimes that log their collections: Java, Node, CPython and Go.
 *
 * Their logs are switched on through the environment, so they work under wrapper scripts too. When
 * the program has ended, they become streams of the trace, under the same pids and on its clock. */
#ifndef ETCH_CLI_GC_CAPTURE_CAPTURE_H
#define ETCH_CLI_GC_CAPTURE_CAPTURE_H

#include "base/error.h"
#include "base/warnings.h"

#include <limits.h>
#include <sys/types.h>

/* A zeroed one has not been started, and the other functions then do nothing. */
struct gc_capture {
    char marker[PATH_MAX]; /* the file that GC_CAPTURE_VARIABLE names */
    int64_t start_ns;      /* stamps, as format/gc_capture.h has them */
    int64_t end_ns;
    struct go_relay *relay; /* or NULL */
};

/* Just before the program is run. For Go, standard error is a pipe until gc_capture_stop(). */
bool gc_capture_start(struct gc_capture *capture, const char *program, struct error *error);
/* As soon as the program has ended, or has failed to start. */
void gc_capture_stop(struct gc_capture *capture);
/* Appends the logs to the finished trace. Returns how many processes had one. */
size_t gc_capture_append(const struct gc_capture *capture, pid_t program, const char *trace_path,
                         struct warnings *warnings);
/* Removes the logs. */
void gc_capture_free(struct gc_capture *capture);

#endif
