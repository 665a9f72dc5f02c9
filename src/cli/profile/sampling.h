/* `etch record --stacks` and `--auto`. Each function does nothing if neither was given. */
#ifndef ETCH_CLI_PROFILE_SAMPLING_H
#define ETCH_CLI_PROFILE_SAMPLING_H

#include "cli/invocation.h"

/* clang-format off */
#define SAMPLING_OPTIONS                                                                 \
    {"stacks", 0, NULL, "also sample each thread's stack, on and off the CPU"},          \
    {"auto", 0, NULL, "--stacks, and spans for event loops and long calls of libc's"}
/* clang-format on */

bool sampling_is_wanted(const struct invocation *invocation);
/* Before the program is run. Fails if a library was not installed. */
bool sampling_switch_on(struct invocation *invocation);
/* Stores the names of the sampled functions in a finished trace, while their files are at hand. */
void sampling_add_symbols(struct invocation *invocation, const char *trace_path);

#endif
