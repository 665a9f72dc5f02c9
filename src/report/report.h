/* A trace as one HTML page that needs nothing else. */
#ifndef ETCH_REPORT_REPORT_H
#define ETCH_REPORT_REPORT_H

#include "base/output.h"
#include "gc/gc_model.h"
#include "model/trace.h"

/* `selection` is what the trace was read under. The warnings are shown on top. */
void report_write(const struct trace *trace, const struct gc_model *gc,
                  const struct selection *selection, const struct warnings *warnings,
                  struct output *output);

#endif
