/* Reading a trace that is still being written. */
#ifndef ETCH_READ_ETCH_LIVE_FILE_H
#define ETCH_READ_ETCH_LIVE_FILE_H

#include "base/error.h"

/* Does a session hold the file? */
bool live_file_is_held(int descriptor);
/* The descriptor of a temporary snapshot of it, or -1. `name` is for the message. */
int live_file_copy(int descriptor, const char *name, struct error *error);

#endif
