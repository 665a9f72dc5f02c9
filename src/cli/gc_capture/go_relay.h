/* Stands between a Go program and standard error, and takes out the lines of gctrace. */
#ifndef ETCH_CLI_GC_CAPTURE_GO_RELAY_H
#define ETCH_CLI_GC_CAPTURE_GO_RELAY_H

#include "base/error.h"

struct go_relay;

/* Makes this process's standard error lead to the relay, for the program to inherit. */
struct go_relay *go_relay_start(const char *marker, struct error *error);
/* Puts standard error back, waits until the logs are written, and frees the relay. */
void go_relay_stop(struct go_relay *relay);

#endif
