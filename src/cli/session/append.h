/* Adds streams to the end of a finished trace. */
#ifndef ETCH_CLI_SESSION_APPEND_H
#define ETCH_CLI_SESSION_APPEND_H

#include "base/output.h"

/* `write_streams` is given an output that is compressed as the trace is. A failure leaves the trace
 * as it was. */
bool trace_append(const char *trace_path, void (*write_streams)(struct output *, void *context),
                  void *context, struct error *error);

#endif
