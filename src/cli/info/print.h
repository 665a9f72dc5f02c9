/* The parts of `etch info`. */
#ifndef ETCH_CLI_INFO_PRINT_H
#define ETCH_CLI_INFO_PRINT_H

#include "analyze/census.h"
#include "cli/invocation.h"

/* The counts, the processes and threads, and what the program says of its categories and spans. */
void info_print_contents(const struct census *census, const struct selection *selection);
/* What fired a snapshot, and what was going on when the trace ended. */
void info_print_ending(const struct census *census);
/* A phrase for the time that open spans and waits are told of, such as "now". */
const char *info_last_moment(const struct catalog *catalog);
/* All of the above, as members of the object that is open. */
void info_write_json(const struct census *census, const struct selection *selection,
                     struct json_writer *json);

/* Is it of this kind, and selected? */
bool info_lists_track(const struct catalog *catalog, const struct selection *selection,
                      track_id track, enum track_kind kind);
bool info_lists_location(const struct catalog *catalog, const struct selection *selection,
                         const struct span_location *location);

#endif
