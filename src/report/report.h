/* A trace as one HTML page that needs nothing else. */
#ifndef ETCH_REPORT_REPORT_H
#define ETCH_REPORT_REPORT_H

#include "base/output.h"
#include "gc/gc_model.h"
#include "report/thinning/thinning.h"

struct report_subject {
    const struct trace *trace;
    struct thinning *thinning; /* that filled the trace; NULL if it has all its spans */
    const struct gc_model *gc;
    const struct selection *selection; /* what the trace was read under */
    const struct warnings *warnings;   /* shown on top */
};

void report_write(const struct report_subject *subject, struct output *output);

#endif
