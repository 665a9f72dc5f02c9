/* How far long work has come. Whoever does the work reports; the command draws it, or nobody does.
 * Call from the main thread only, about once a megabyte. */
#ifndef ETCH_BASE_PROGRESS_H
#define ETCH_BASE_PROGRESS_H

#include <stdint.h>

/* `total` is 0 when it is not known. A NULL task means that the work is over. */
typedef void progress_listener(const char *task, uint64_t done, uint64_t total);

void progress_listen(progress_listener *listener);
/* `task` is a file's name or a few words. */
void progress_report(const char *task, uint64_t done, uint64_t total);
void progress_finish(void);

#endif
