/* Reads the headers of a file's blocks ahead of need, on all cores, where no index has them. */
#ifndef ETCH_READ_ETCH_HEADER_BATCH_H
#define ETCH_READ_ETCH_HEADER_BATCH_H

#include "base/vector.h"
#include "format/layout.h"

struct batched_header {
    bool is_whole;
    struct block_header header;
};

/* Set the first two members, and zero the rest. Free `headers` afterwards. */
struct header_batch {
    int descriptor;
    uint64_t file_bytes;
    uint64_t offset; /* of the first block */
    VECTOR(struct batched_header) headers;
};

/* NULL if it cannot be read whole. It is quickest for blocks that follow each other. */
const struct block_header *header_batch_read(struct header_batch *batch, uint64_t offset);

#endif
