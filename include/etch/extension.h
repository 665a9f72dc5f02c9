/* For libraries that add to traces what the program did not declare, such as samples of its stacks.
 * Programs need none of this. Like the trace points, these take no lock and never call malloc. */
#ifndef ETCH_EXTENSION_H
#define ETCH_EXTENSION_H

#include "etch.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
    ETCH_EXTENSION_RECORD_BYTES = 2048,
    ETCH_EXTENSION_DEFINITION_BYTES = 4096
};

/* Is any session running? */
ETCH_API_ bool etch_is_recording(void) ETCH_STUB_(return false;);

/* Adds bytes to every session, where a ring will in time overwrite them. They belong to no thread,
 * and count as no event. `kind` is below 256. Returns 0, or -EINVAL if there are too many. */
ETCH_API_ int etch_extension_record(unsigned kind, const void *bytes, size_t length)
    ETCH_STUB_((void)kind; (void)bytes; (void)length; return 0;);
/* The same for bytes that are never overwritten. Later sessions and forked children get them too,
 * so they are kept for as long as the process lives. */
ETCH_API_ int etch_extension_define(unsigned kind, const void *bytes, size_t length)
    ETCH_STUB_((void)kind; (void)bytes; (void)length; return 0;);

/* Like etch_begin(), and etch_end() ends it. If it turns out shorter than `min_ns`, and holds
 * nothing that is kept, it is left out and counted. */
ETCH_API_ void etch_begin_unless_shorter(const etch_name *name, const etch_arg *args, size_t count,
                                         uint64_t min_ns)
    ETCH_STUB_((void)name; (void)args; (void)count; (void)min_ns;);

/* Ends the library's helper thread, or lets it start again, around a system call that needs the
 * process to have one thread. Unlike the rest, this is a control call, and takes a lock. */
ETCH_API_ void etch_pause_helper(bool is_paused) ETCH_STUB_((void)is_paused;);

#ifdef __cplusplus
}
#endif

#endif
