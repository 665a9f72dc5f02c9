/* Keeps the lines of one file that a dialect recognises, apart by who wrote them. */
#ifndef ETCH_READ_GC_LOG_SAVED_STREAMS_H
#define ETCH_READ_GC_LOG_SAVED_STREAMS_H

#include "base/input.h"
#include "read/gc_log/log_dialect.h"

typedef VECTOR(struct log_line) log_line_vector;

/* One source's lines in one file. They may be of several runs. */
struct log_stream {
    const struct log_dialect *dialect;
    uint64_t writer;
    string_id source; /* in log_store.names */
    string_id log;    /* likewise: what all the files of a rotated log are called */
    log_line_vector lines;
};

/* All that is kept of the files read so far. Set the dialects, and leave the rest zeroed. */
struct log_store {
    const struct log_dialect *const *dialects;
    size_t dialect_count;

    VECTOR(struct log_stream) streams;
    VECTOR(struct arena) texts;
    struct string_pool names;
};

/* Adds the file's streams, in the order of the file. Returns how many. */
size_t log_store_read(struct log_store *store, struct input *input, uint32_t file);
/* Does any dialect find a line that tells of a collector in these bytes? */
bool log_store_would_keep(const struct log_store *store, const uint8_t *bytes, size_t length);
void log_store_free(struct log_store *store);

#endif
