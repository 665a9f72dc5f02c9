/* Writes what a trace knows of one process besides its events: its threads' states and samples, its
 * losses, and what fired its triggers. */
#ifndef ETCH_WRITE_ETCH_NOTE_WRITER_H
#define ETCH_WRITE_ETCH_NOTE_WRITER_H

#include "write/etch/stream_writer.h"

/* `tracks` are the process's. */
void stream_write_notes(struct stream_writer *stream, process_id process, const track_id *tracks,
                        size_t count);
bool thread_has_notes(const struct trace *trace, track_id thread);

#endif
