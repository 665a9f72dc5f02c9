/* Sorts the lines of gctrace that came through one pipe by process, and puts them on the clock. */
#ifndef ETCH_CLI_GC_CAPTURE_GO_LOGS_H
#define ETCH_CLI_GC_CAPTURE_GO_LOGS_H

#include "base/text.h"

struct go_logs;

struct go_logs *go_logs_create(const char *marker, int pipe);
/* `arrival_ns` is a stamp, as format/gc_capture.h has them. */
void go_logs_add(struct go_logs *logs, const char *line, int64_t arrival_ns);
/* Writes a log for each process, and frees them. One whose pid was not found is named as of pid 0.
 */
void go_logs_finish(struct go_logs *logs);

#endif
