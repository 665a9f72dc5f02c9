/* Joins the streams of all files into runs, and has each read by its dialect. */
#ifndef ETCH_READ_GC_LOG_SAVED_RUNS_H
#define ETCH_READ_GC_LOG_SAVED_RUNS_H

#include "read/gc_log/saved/streams.h"

void runs_read(struct log_store *store, const char *const *file_names, struct builder *builder);

#endif
