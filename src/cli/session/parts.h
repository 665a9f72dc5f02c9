/* The files that a recorded program's processes write beside the reserved path, as STEM.PID.etch,
 * and their joining into one. */
#ifndef ETCH_CLI_SESSION_PARTS_H
#define ETCH_CLI_SESSION_PARTS_H

#include "base/string_pool.h"
#include "base/warnings.h"
#include "cli/session/destination.h"

struct parts {
    struct string_pool suffixes; /* ".PID.etch", in the order they were found */
    size_t older_count;          /* these were there before the program ran */
    size_t found_count;          /* of the program's own */
    size_t joined_count;         /* those that had events */
};

void parts_note_older(struct parts *parts, const struct trace_destination *destination);
/* Leaves one trace at the destination. On failure the parts stay where they are. */
bool parts_join(struct parts *parts, struct trace_destination *destination,
                struct warnings *warnings, struct error *error);
void parts_free(struct parts *parts);

#endif
