/* Chooses the format to write. */
#ifndef ETCH_WRITE_WRITERS_H
#define ETCH_WRITE_WRITERS_H

#include "write/writer.h"

struct write_format {
    const struct writer *writer;
    bool is_binary;
    bool is_trace; /* etch can read it back */
    bool needs_args;
    bool needs_self_time;
    bool takes_deferred; /* the writer calls trace_visit_deferred() */
    bool takes_tracks_apart;
    const char *source_format; /* what every input must be, or NULL */
};

/* By the writer's name, or by its ending without the dot. NULL if there is none. */
const struct write_format *write_format_named(const char *name);
/* By the ending before any .gz or .zst. NULL if there is none. */
const struct write_format *write_format_for_path(const char *path);
/* Appends the names as a list for people. */
void write_formats_describe(struct text *text);

#endif
