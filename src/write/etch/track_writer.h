/* Turns one thread or fiber of a trace back into records, in time order. */
#ifndef ETCH_WRITE_ETCH_TRACK_WRITER_H
#define ETCH_WRITE_ETCH_TRACK_WRITER_H

#include "write/etch/agenda.h"
#include "write/etch/stream_writer.h"

/* False for a track that would leave no record. */
bool track_has_records(const struct trace *trace, const struct agenda *agenda, track_id track);
/* When its first record is, not counting deferred spans; or INT64_MAX. */
int64_t track_first_ns(const struct trace *trace, const struct agenda *agenda, track_id track);
void track_write(struct stream_writer *stream, const struct agenda *agenda, track_id track);
/* In place of that, for all the tracks that have deferred spans. */
void tracks_write_deferred(struct stream_writer *stream, const struct agenda *agenda);

#endif
