/* Chooses how much of a live trace's end to read, from the headers of its chunks alone. */
#ifndef ETCH_CLI_TOP_WINDOW_H
#define ETCH_CLI_TOP_WINDOW_H

#include "read/load.h"

/* The longest time up to the present, and at most `wanted_ns`, in which the files have about
 * `most_events` or fewer. If none is live, there is no next frame to pay for, and it is
 * `wanted_ns`. */
int64_t window_fit(const struct path_list *files, int64_t wanted_ns, uint64_t most_events);

#endif
