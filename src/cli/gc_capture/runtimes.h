/* The variables that switch on each runtime's GC log, in this process's environment. */
#ifndef ETCH_CLI_GC_CAPTURE_RUNTIMES_H
#define ETCH_CLI_GC_CAPTURE_RUNTIMES_H

#include <stdbool.h>

/* For Java, Node and CPython. Other programs ignore these variables. */
void runtimes_switch_logs_on(const char *program, const char *marker);
/* Go logs only to standard error, so this is done only if the program is written in Go, or the user
 * has asked for the log. Returns whether it is on. */
bool runtimes_switch_gctrace_on(const char *program);

bool is_go_executable(const char *path);

#endif
