/* Tells which files of a directory belong together, where each is otherwise a run of its own. */
#ifndef ETCH_READ_RUN_LIST_H
#define ETCH_READ_RUN_LIST_H

#include "base/vector.h"

/* How many neighbouring paths each run has. */
typedef VECTOR(size_t) run_sizes;

/* Moves the files of each rotated log next to the first of them. Any other file is a run alone. */
run_sizes run_list_group(char **paths, size_t count);

#endif
