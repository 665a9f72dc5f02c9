#include "read/etch/file/header_batch.h"

#include "base/parallel.h"

#include <unistd.h>

enum {
    LEAST_HEADERS = 8,
    MOST_HEADERS = 8192,
    HEADERS_A_TASK = 256,
    LEAST_HEADERS_A_WORKER = 512,
};

static void read_headers(void *context, size_t worker, size_t task) {
    (void)worker;
    struct header_batch *batch = context;
    size_t first = task * HEADERS_A_TASK;
    size_t count = batch->headers.count - first;
    struct batched_header *headers = &batch->headers.items[first];
    uint64_t offset = batch->offset + first * BLOCK_BYTES;
    for (size_t i = 0; i < count && i < HEADERS_A_TASK; i++) {
        headers[i].is_whole = pread(batch->descriptor, &headers[i].header, sizeof headers[i].header,
                                    (off_t)(offset + i * BLOCK_BYTES)) == sizeof headers[i].header;
    }
}

/* A batch that follows on from the last is four times as long. */
static void fill_batch(struct header_batch *batch, uint64_t offset) {
    bool goes_on = offset == batch->offset + batch->headers.count * BLOCK_BYTES;
    size_t count = goes_on ? LEAST_HEADERS + 4 * batch->headers.count : LEAST_HEADERS;
    size_t left = (batch->file_bytes - offset) / BLOCK_BYTES + 1;
    count = count < MOST_HEADERS ? count : MOST_HEADERS;
    count = count < left ? count : left;
    VECTOR_RESERVE(&batch->headers, count);
    batch->headers.count = count;
    batch->offset = offset;
    size_t worker_count = 1 + count / LEAST_HEADERS_A_WORKER;
    if (worker_count > 1 && worker_count > parallel_worker_count()) {
        worker_count = parallel_worker_count();
    }
    parallel_run(worker_count, (count + HEADERS_A_TASK - 1) / HEADERS_A_TASK, read_headers, batch);
}

const struct block_header *header_batch_read(struct header_batch *batch, uint64_t offset) {
    if (offset >= batch->file_bytes) {
        return NULL;
    }
    uint64_t distance = offset - batch->offset;
    if (distance % BLOCK_BYTES != 0 || distance / BLOCK_BYTES >= batch->headers.count) {
        fill_batch(batch, offset);
        distance = 0;
    }
    const struct batched_header *read = &batch->headers.items[distance / BLOCK_BYTES];
    return read->is_whole ? &read->header : NULL;
}
