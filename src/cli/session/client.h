/* The client's side of format/attach.h. */
#ifndef ETCH_CLI_SESSION_CLIENT_H
#define ETCH_CLI_SESSION_CLIENT_H

#include "cli/session/settings.h"

#include <sys/types.h>

/* Returns the socket, or -1. */
int client_connect(pid_t pid, struct error *error);
/* Asks for a session in `file`, which is empty. */
bool client_start(int socket, pid_t pid, int file, const struct session_settings *settings,
                  struct error *error);

enum client_outcome {
    CLIENT_STOPPED,      /* as asked, and the file is complete */
    CLIENT_PROCESS_GONE, /* before the time was up */
    CLIENT_NO_ANSWER,    /* the process may still be writing */
};

/* Waits for the duration, which may be UNKNOWN, or for SIGINT, SIGTERM or SIGHUP. Then stops the
 * session. */
enum client_outcome client_finish(int socket, int64_t duration_ns);

#endif
