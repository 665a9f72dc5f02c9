/* Makes a session's file in this process. Under the control lock. */
#ifndef ETCH_RECORD_CONTROL_SESSION_FILE_H
#define ETCH_RECORD_CONTROL_SESSION_FILE_H

#include "record/state/session.h"

/* Sets the pattern to an absolute path, so that the file can be found again after a chdir. */
INTERNAL int session_set_pattern(struct session *session, const char *path);
/* The path that was asked for, though this process's own file may have gone beside it. */
INTERNAL int session_base_path(const struct session *session, struct trace_path *path);
INTERNAL uint32_t session_path_hash(const struct session *session);

/* Sets its store. It takes over `descriptor`, an empty file to use in place of a path, unless that
 * is -1. Returns 0 or -errno. */
INTERNAL int session_open_store(struct session *session, int descriptor, bool is_forked);

#endif
