/* Reading a trace that is still being written. */
#ifndef ETCH_READ_ETCH_LIVE_FILE_H
#define ETCH_READ_ETCH_LIVE_FILE_H

#include "base/error.h"
#include "read/etch/file/stream_index.h"

/* Does a session hold the file? */
bool live_file_is_held(int descriptor);
/* The descriptor of a temporary snapshot of it, or -1. `name` is for the message. */
/* Unless `last_ns` is UNKNOWN, the chunks that cannot bear on so much of the trace's end are not
 * copied, and are listed instead. */
int live_file_copy(int descriptor, const char *name, int64_t last_ns, found_blocks *left_in_place,
                   struct error *error);

#endif
