/* Takes block headers from a stream's index, so that a window of a large stream does not have to
 * visit every block. Whatever is wrong with the index only makes it say less. */
#ifndef ETCH_READ_ETCH_INDEXED_HEADERS_H
#define ETCH_READ_ETCH_INDEXED_HEADERS_H

#include "format/layout.h"

struct indexed_headers;

/* For the stream with this header, which starts at `offset` in the file. */
struct indexed_headers *indexed_headers_open(int descriptor, uint64_t offset,
                                             const struct file_header *header);
/* NULL if the index lacks it. It is quickest for blocks that follow each other. */
const struct block_header *indexed_headers_read(struct indexed_headers *index, uint64_t block);
void indexed_headers_close(struct indexed_headers *index);

#endif
