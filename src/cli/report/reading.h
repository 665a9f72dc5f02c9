/* Reads as much of a trace as `etch report` needs.
 *
 * Most traces are read whole. A large .etch trace is first summarised, and sampled as
 * `etch explain` would, and is then thinned as it is read. */
#ifndef ETCH_CLI_REPORT_READING_H
#define ETCH_CLI_REPORT_READING_H

#include "cli/explain/reading.h"
#include "report/thinning/thinning.h"

struct report_reading {
    struct trace *trace;
    struct thinning *thinning; /* NULL if the trace was read whole */
    struct reading sample;     /* has the thinning's excerpt */
};

/* Sets the invocation's error on failure, and must be freed even then. */
bool report_reading_load(struct report_reading *reading, struct invocation *invocation);
void report_reading_free(struct report_reading *reading);

#endif
