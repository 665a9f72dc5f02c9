/* Finds the lines of a Java 8 GC log, and reads their stamps. It keeps no state. */
#ifndef ETCH_READ_GC_LOG_JAVA8_JAVA8_LINE_H
#define ETCH_READ_GC_LOG_JAVA8_JAVA8_LINE_H

#include "read/gc_log/log_dialect.h"

#define JAVA8_FLAGS_LINE "CommandLine flags: "

/* "2026-03-14T09:26:00.589+0100: 0.249: #7: ", of which each part may be absent. */
struct java8_stamp {
    int64_t date_ns;   /* or UNKNOWN */
    int64_t uptime_ns; /* likewise */
};

/* Reads the stamps that end at `end`, and returns where they start. Where two threads wrote at
 * once there are two of each, and the last are taken. */
const char *java8_stamp_before(const char *line, const char *end, struct java8_stamp *stamp);

enum java8_bracket {
    JAVA8_PAUSE,      /* "[GC (", "[GC pause", "[Full GC" */
    JAVA8_CONCURRENT, /* "[CMS-concurrent-", "[GC concurrent-" */
    JAVA8_DETAIL,
};

enum java8_bracket java8_bracket_classify(const char *line, const char *bracket);
enum line_claim java8_line_recognise(const char *line, struct line_mark *mark);

#endif
