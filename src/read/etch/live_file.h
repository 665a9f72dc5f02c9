/* Reading a trace that is still being written. */
#ifndef ETCH_READ_ETCH_LIVE_FILE_H
#define ETCH_READ_ETCH_LIVE_FILE_H

#include "base/error.h"

/* Does a session hold the file? */
bool live_file_is_held(int descriptor);
/* Writes a snapshot of it to an empty file. On failure, errno tells why. */
bool live_file_copy(int descriptor, int copy);

#endif
