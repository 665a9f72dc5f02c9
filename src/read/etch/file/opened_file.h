/* An input that is ready to be read at any offset, and the index of its streams.
 *
 * Where the inputs are read more than once, what is costly to make is kept in the reader's cache:
 * the copy of a live or compressed file, and the index of a large one. So every pass over a live
 * trace sees the same events. */
#ifndef ETCH_READ_ETCH_OPENED_FILE_H
#define ETCH_READ_ETCH_OPENED_FILE_H

#include "base/input.h"
#include "model/build/builder.h"
#include "read/etch/file/stream_index.h"

struct opened_file;

struct opened_file *opened_file_open(struct input *input, struct builder *builder,
                                     struct error *error);
/* The caller frees the streams, before it closes the file. */
void opened_file_list_streams(struct opened_file *opened, stream_vector *streams);
/* The same from an earlier pass, without opening the input. False if none were kept. */
bool opened_file_list_kept_streams(const struct input *input, struct builder *builder,
                                   stream_vector *streams);
void opened_file_close(struct opened_file *opened);

#endif
