/* What a runtime's GC log must provide to be read. The list of them is in log_reader.c.
 *
 * A line has no line break, control character or space at its end, and ends in a NUL. */
#ifndef ETCH_READ_GC_LOG_LOG_DIALECT_H
#define ETCH_READ_GC_LOG_LOG_DIALECT_H

#include "model/builder.h"

enum line_verdict {
    LINE_OTHER, /* not about GC, or not this runtime's */
    LINE_READ,
    LINE_UNREADABLE, /* this runtime's, and about GC, but it cannot be parsed */
};

struct log_dialect {
    const char *format;
    /* Does a file with this line look like the runtime's log? The line need not be about GC. */
    bool (*claims)(const char *line);
    void *(*begin)(struct builder *builder);
    enum line_verdict (*read_line)(void *state, const char *line);
    /* Hands on whatever waited, and frees the state. */
    void (*end)(void *state);
};

extern const struct log_dialect jvm_log_dialect;
extern const struct log_dialect art_log_dialect;

#endif
