/* What a format must provide to be written. The list of formats is in writers.c. */
#ifndef ETCH_WRITE_WRITER_H
#define ETCH_WRITE_WRITER_H

#include "base/output.h"
#include "base/warnings.h"
#include "model/table/trace.h"

struct writer {
    const char *format; /* as --format takes it */
    const char *ending; /* ".json" */
    /* Fails only if the format cannot hold the trace. The caller commits the output. */
    bool (*write)(const struct trace *trace, struct output *output, struct warnings *warnings,
                  struct error *error);
};

#endif
