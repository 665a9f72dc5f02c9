/* Tells who wrote a line, and when, from the words that a log collector put beside it. */
#ifndef ETCH_READ_GC_LOG_SAVED_ORIGIN_H
#define ETCH_READ_GC_LOG_SAVED_ORIGIN_H

#include "base/map.h"
#include "base/text.h"

#include <stdbool.h>

struct origin {
    struct text source; /* the words that may name a host, container or process: "web-1" */
    int64_t saved_ns;   /* Unix time, or UNKNOWN */
    struct map role_of_key;
};

void origin_clear(struct origin *origin);
void origin_free(struct origin *origin);
/* Reads a prefix such as "2026-03-04T10:00:00Z web-1 stdout F ". The text ends in a NUL at or after
 * `length`. Times, levels and numbers are no part of the source. */
void origin_read_prefix(struct origin *origin, const char *text, size_t length);
/* Reads the pairs, such as host=web-1, that a line ends in. */
void origin_read_suffix(struct origin *origin, const char *text, size_t length);
/* Reads one field of a record, if its key is one that tells the source or the time. */
void origin_read_field(struct origin *origin, const char *key, size_t key_length, const char *value,
                       size_t value_length);

/* How many words a prefix has; and the place after as many words of another line. */
size_t origin_count_words(const char *text, size_t length);
const char *origin_skip_words(const char *line, size_t count);

#endif
