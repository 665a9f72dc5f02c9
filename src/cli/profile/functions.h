/* etch summary --functions: the profile that stack samples give. */
#ifndef ETCH_CLI_PROFILE_FUNCTIONS_H
#define ETCH_CLI_PROFILE_FUNCTIONS_H

#include "cli/invocation.h"

/* Returns the exit status. A `limit` of 0 shows every row. */
int functions_run(struct invocation *invocation, size_t limit);

#endif
