/* Reads as much of a trace as `etch explain` needs.
 *
 * Most traces are read whole. A large .etch trace is scanned for its durations, and then only an
 * excerpt is read, so that the work costs little more than a summary. */
#ifndef ETCH_CLI_EXPLAIN_READING_H
#define ETCH_CLI_EXPLAIN_READING_H

#include "analyze/explain/choose/excerpt.h"
#include "cli/invocation.h"

struct reading_request {
    size_t path_count; /* the invocation's first operands */
    const char *name;  /* NULL for the worst tails */
    size_t max_tails;
    const struct slow_choice *choice; /* must outlive the reading */
    bool is_exact;                    /* read it whole, however large */
    /* If not 0, the excerpt is drawn with about so many spans, and the caller reads it itself. */
    size_t spans_to_draw;
};

struct reading {
    struct trace *trace;
    struct duration_scan *scan; /* NULL if the trace was read whole */
    struct excerpt excerpt;
};

/* The invocation's selection picks the spans to explain. Causes may lie on any thread and in any
 * category, so only its window limits what is read. Sets the invocation's error on failure, and
 * must be freed even then. */
bool reading_load(struct reading *reading, struct invocation *invocation,
                  const struct reading_request *request);
void reading_free(struct reading *reading);

/* Only an .etch file can be read in parts. Any other costs as much to scan as to read whole. */
bool reading_can_take_parts(const struct invocation *invocation, size_t path_count);

#endif
