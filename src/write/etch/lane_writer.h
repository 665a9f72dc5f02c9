/* Turns one thread or fiber of a trace back into records, in time order, in a lane of its own. */
#ifndef ETCH_WRITE_ETCH_LANE_WRITER_H
#define ETCH_WRITE_ETCH_LANE_WRITER_H

#include "write/etch/agenda.h"
#include "write/etch/stream_writer.h"

/* False for a track that would leave no record. */
bool lane_has_content(const struct trace *trace, const struct agenda *agenda, track_id track);
void lane_write(struct stream_writer *writer, const struct agenda *agenda, track_id track);

#endif
