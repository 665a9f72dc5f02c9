/* Writes the logs of format/gc_capture.h as .etch streams. */
#ifndef ETCH_CLI_GC_CAPTURE_IMPORT_H
#define ETCH_CLI_GC_CAPTURE_IMPORT_H

#include "base/map.h"
#include "base/output.h"
#include "base/warnings.h"

struct log_import {
    const char *marker;
    pid_t program;
    int64_t start_ns; /* the program's, as stamps */
    int64_t end_ns;
    struct output *output;
    struct warnings *warnings;

    struct map pids; /* those that have had a log */
    uint32_t collector_count;
    uint32_t made_up_count;
};

/* A log that tells of no collector is passed over. */
void log_import_add(struct log_import *import, const char *path);

#endif
