/* Tells etch's own threads from the host's. */
#ifndef ETCH_STACKS_OS_HELPER_NAME_H
#define ETCH_STACKS_OS_HELPER_NAME_H

#include <errno.h>
#include <stdbool.h>
#include <string.h>

/* A thread that never names itself has the start of the program's name, whatever that is. */
static inline bool is_helper_name(const char *name) {
    return strncmp(name, "etch-", strlen("etch-")) == 0 &&
           strncmp(name, program_invocation_short_name, strlen(name)) != 0;
}

#endif
