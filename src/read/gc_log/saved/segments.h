/* Puts a stream's lines the right way up, and cuts them wherever they do not go on in order. */
#ifndef ETCH_READ_GC_LOG_SAVED_SEGMENTS_H
#define ETCH_READ_GC_LOG_SAVED_SEGMENTS_H

#include "read/gc_log/saved/streams.h"

/* Neighbouring lines of one run. It is not empty. What none of its lines tells is UNKNOWN. */
struct segment {
    const struct log_stream *stream;
    struct log_line *lines;
    size_t count;
    bool has_late_line; /* one that is stamped a little earlier than the one before it */
    int64_t first_ns;
    int64_t last_ns;
    int64_t longest_gap_ns;
    int64_t least_number;
    int64_t greatest_number;
    int64_t first_once_number; /* of the lines with LINE_ONCE */
    int64_t last_once_number;
};

typedef VECTOR(struct segment) segment_vector;

/* Adds the stream's segments, which point into it. */
void segments_cut(struct log_stream *stream, segment_vector *segments);

#endif
