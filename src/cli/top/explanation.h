/* The explanation of one name, from within `etch top`. */
#ifndef ETCH_CLI_TOP_EXPLANATION_H
#define ETCH_CLI_TOP_EXPLANATION_H

#include "cli/invocation.h"
#include "cli/top/target.h"

/* Runs `etch explain` on the last `window_ns` of the file, with the invocation's choice of threads,
 * and shows what it prints until the user goes back. */
void explanation_show(const struct invocation *invocation, struct target *target, const char *name,
                      int64_t window_ns);

#endif
