/* The full-screen view of `etch top`. */
#ifndef ETCH_CLI_TOP_WATCH_H
#define ETCH_CLI_TOP_WATCH_H

#include "cli/invocation.h"
#include "cli/top/target.h"

/* Shows the last `window_ns` of the target until the user quits. Sets the invocation's error if
 * the first frame cannot be read, or the terminal cannot be used. */
bool watch_target(struct invocation *invocation, struct target *target, int64_t window_ns);

#endif
