/* Gives the program that is about to be run etch's adapters, through this process's environment.
 * They are found from the command's own place, so an installation can be moved. */
#ifndef ETCH_CLI_SESSION_ADAPTERS_H
#define ETCH_CLI_SESSION_ADAPTERS_H

#include <limits.h>
#include <stdbool.h>

/* Ours comes first, so that the user's own setting wins where the two clash. */
__attribute__((format(printf, 3, 4))) void
prepend_to_variable(const char *name, const char *separator, const char *format, ...);

/* Resolves a path that is relative to the folder of `file`. False if nothing is there. */
bool find_beside(const char *file, const char *relative, char found[PATH_MAX]);
/* `name` is relative to the folder of libraries. These are false if it was not installed. */
bool adapter_find(const char *name, char found[PATH_MAX]);
bool adapter_preload(const char *name);

#endif
