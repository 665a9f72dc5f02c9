/* The trace that `etch top` watches: a file, the live trace of a process, or a ring that the
 * process is asked to record. */
#ifndef ETCH_CLI_TOP_TARGET_H
#define ETCH_CLI_TOP_TARGET_H

#include "read/load.h"

struct target {
    struct text path; /* other processes can open it too, while the target is open */
    struct text title;
    int file;   /* or -1 */
    int socket; /* keeps the attached session running; or -1 */
};

/* An operand of digits alone is a pid. Close the target whether or not this fails. */
bool target_open(struct target *target, const char *operand, struct error *error);
/* The files to read now: the trace, and those of the descendants of its process. */
struct path_list target_list_files(struct target *target);
void target_close(struct target *target);

#endif
