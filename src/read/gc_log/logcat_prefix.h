/* What logcat and Android Studio put before a message. */
#ifndef ETCH_READ_GC_LOG_LOGCAT_PREFIX_H
#define ETCH_READ_GC_LOG_LOGCAT_PREFIX_H

#include <stdint.h>

/* Each is UNKNOWN if the format leaves it out. */
struct logcat_prefix {
    int64_t time_ns;
    int64_t pid;
    int64_t tid;
};

/* Reads the text of `line` that comes before `message`. */
struct logcat_prefix logcat_prefix_read(const char *line, const char *message);

#endif
