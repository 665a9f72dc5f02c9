/* The logs that `etch record --gc` has a runtime write, and then turns into events.
 *
 * The variable names a file that exists for as long as the recording does. Each log is that name
 * followed by "-RUNTIME-PID.log", or by "-RUNTIME-PID-TID.log" if it is one thread's. A line of
 * GC_CAPTURE_ALIVE and a stamp shows that the process or thread was running then.
 *
 * adapters/python/sitecustomize.py repeats these values. */
#ifndef ETCH_FORMAT_GC_CAPTURE_H
#define ETCH_FORMAT_GC_CAPTURE_H

#include <stdint.h>
#include <time.h>

#define GC_CAPTURE_VARIABLE "ETCH_GC_LOGS"
#define GC_CAPTURE_ALIVE "alive "

/* A stamp is CLOCK_MONOTONIC plus this. The log readers then take it as they take a log store's
 * Unix time, and never for the time since the program's start. */
#define GC_CAPTURE_EPOCH_NS INT64_C(1000000000000000000)

static inline int64_t gc_capture_stamp_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return GC_CAPTURE_EPOCH_NS + now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

#endif
