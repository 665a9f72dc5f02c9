/* Joins a program's parts into one trace, in a file that is not yet in its final place. */
#ifndef ETCH_CLI_SESSION_JOIN_H
#define ETCH_CLI_SESSION_JOIN_H

#include "cli/session/parts.h"

/* Sets `joined` to the path of a file beside `path`, compressed as that one is to be. If a single
 * part is the whole result, it is that part. With no events, it is a trace with none. */
bool parts_join(const struct parts *parts, const char *path, struct text *joined,
                struct warnings *warnings, struct error *error);

#endif
