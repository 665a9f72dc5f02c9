/* What a stream's header says: whether it can be read, whose it is, and what became of them. */
#ifndef ETCH_READ_ETCH_ORIGIN_H
#define ETCH_READ_ETCH_ORIGIN_H

#include "base/error.h"
#include "read/etch/play/replay.h"

/* The clock that a trace's times are on, which is that of its first stream. */
struct reference_clock {
    bool is_known;
    uint8_t boot_id[16];
    int64_t wall_offset_ns;
};

bool origin_check(const struct stream *stream, struct error *error);
process_id origin_process(struct builder *builder, const struct file_header *header);
/* Plays the stream, and tells the catalog of its process and its losses. */
void origin_read_stream(const struct stream *stream, struct builder *builder,
                        struct replay_commons *commons, struct reference_clock *reference);

#endif
