/* Formats have link events that bind to whichever span is innermost at their time.
 * A writer may use them only where that finds the right span again. */
#ifndef ETCH_WRITE_LINK_BINDING_H
#define ETCH_WRITE_LINK_BINDING_H

#include "model/trace.h"

/* True only for a finished span of a thread or fiber that has this time to itself. */
bool link_binds_by_time(const struct trace *trace, uint32_t span, int64_t time_ns);

#endif
