/* Writes tracks in an order that lets them share sequences. A sequence takes at least a block, and
 * a server may have had a thread or a fiber for each request. */
#ifndef ETCH_WRITE_ETCH_PACKING_H
#define ETCH_WRITE_ETCH_PACKING_H

#include "write/etch/agenda.h"
#include "write/etch/stream_writer.h"

void tracks_write_packed(struct stream_writer *stream, const struct agenda *agenda,
                         const track_id *tracks, size_t count);

#endif
