/* How much memory a command may use, and what it says when that runs out. */
#ifndef ETCH_CLI_MEMORY_LIMIT_H
#define ETCH_CLI_MEMORY_LIMIT_H

#include "cli/invocation.h"

/* Applies --max-memory. `stop` is called when memory runs out, and must not return. */
bool memory_limit_apply(struct invocation *invocation,
                        void (*stop)(const struct memory_shortage *shortage));
/* Names the limit that was hit, and the way out. It allocates nothing. */
void memory_limit_describe(const struct memory_shortage *shortage, struct error *error);

/* How much of the heap a subcommand should plan to use. */
size_t memory_limit_bytes(void);

#endif
