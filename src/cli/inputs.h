/* What a command that writes a file must know of the files that it reads. */
#ifndef ETCH_CLI_INPUTS_H
#define ETCH_CLI_INPUTS_H

#include "cli/invocation.h"

#include <sys/types.h>

struct input_files {
    size_t count;
    /* The result holds what they held, so it is no more readable than the most private of them. */
    mode_t allowed_mode;
    bool include_output;
};

/* Looks at the files that the operands name. Sets the invocation's error on failure. */
bool input_files_inspect(struct invocation *invocation, const char *output_path,
                         struct input_files *files);

#endif
