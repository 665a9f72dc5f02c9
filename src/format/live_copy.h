/* Copies a stream while its writers run: the reading side of docs/chunk-protocol.md.
 * Snapshots use it from inside the process, and the command from outside.
 *
 * The newest chunks go first, since writers eat the oldest. What they overwrite meanwhile is
 * counted. Names go last, so that every copied record finds its own. */
#ifndef ETCH_FORMAT_LIVE_COPY_H
#define ETCH_FORMAT_LIVE_COPY_H

#include "format/layout.h"

#include <stdbool.h>

union block {
    struct block_header header;
    struct file_header file;
    uint8_t bytes[BLOCK_BYTES];
};

/* The first member of the caller's own struct. */
struct live_copy {
    /* Reads whole words, and only after all earlier reads. Past the end it gives zeroes. */
    void (*read)(struct live_copy *copy, uint64_t offset, void *bytes, size_t length);
    /* How many blocks the stream has now, its header included. */
    uint64_t (*block_count)(struct live_copy *copy);
    /* Writes `buffer` as the copy's block of this number. Block 0 comes last. */
    bool (*write)(struct live_copy *copy, uint64_t number);
    uint64_t most_chunks; /* older ones are counted as overwritten */

    union block buffer;
    uint64_t written;
    uint64_t left_out;
};

static inline uint64_t live_word(struct live_copy *copy, uint64_t block, size_t field) {
    uint64_t word;
    copy->read(copy, block * BLOCK_BYTES + field, &word, sizeof word);
    return word;
}

static inline uint64_t live_claim(struct live_copy *copy, uint64_t block) {
    return live_word(copy, block, offsetof(struct block_header, claim));
}

static inline uint64_t live_commit(struct live_copy *copy, uint64_t block) {
    return live_word(copy, block, offsetof(struct block_header, commit));
}

/* Fills the buffer with the block's committed part. False if it was claimed anew meanwhile. */
static inline bool live_read_block(struct live_copy *copy, uint64_t block, uint64_t claim) {
    uint64_t commit = live_commit(copy, block);
    size_t used = commit_used(commit) & ~(size_t)(WORD_BYTES - 1);
    used = used < sizeof(struct block_header) || used > BLOCK_BYTES ? BLOCK_BYTES : used;
    copy->read(copy, block * BLOCK_BYTES, copy->buffer.bytes, used);
    memset(copy->buffer.bytes + used, 0, BLOCK_BYTES - used);
    copy->buffer.header.claim = claim;
    copy->buffer.header.commit = commit;
    return claim_serial(live_claim(copy, block)) == claim_serial(claim);
}

static inline bool live_copy_chunk(struct live_copy *copy, uint64_t block, uint64_t newest_serial) {
    uint64_t claim = live_claim(copy, block);
    if (claim_state(claim) == BLOCK_UNUSED || claim_state(claim) == BLOCK_NAMES) {
        return true;
    }
    bool existed = claim_holds_records(claim) && claim_serial(claim) <= newest_serial;
    if (existed && copy->written <= copy->most_chunks && live_read_block(copy, block, claim)) {
        return copy->write(copy, copy->written++);
    }
    /* A chunk that is newer than the copy is left out, and only what it replaced is a loss. */
    claim = live_claim(copy, block);
    bool is_newer = claim_holds_records(claim) && claim_serial(claim) > newest_serial;
    copy->left_out += is_newer ? live_word(copy, block, offsetof(struct block_header, count_before))
                               : commit_events(live_commit(copy, block));
    return true;
}

/* Returns false if a write failed. */
static inline bool live_copy_run(struct live_copy *copy) {
    uint64_t count = copy->block_count(copy);
    uint64_t newest_block = 1;
    uint64_t newest_serial = 0;
    for (uint64_t block = 1; block < count; block++) {
        uint64_t claim = live_claim(copy, block);
        if (claim_holds_records(claim) && claim_serial(claim) > newest_serial) {
            newest_serial = claim_serial(claim);
            newest_block = block;
        }
    }
    copy->written = 1;
    copy->left_out = 0;
    bool succeeded = true;
    for (uint64_t i = 1, block = newest_block; succeeded && i < count; i++) {
        succeeded = live_copy_chunk(copy, block, newest_serial);
        block = block > 1 ? block - 1 : count - 1;
    }
    count = copy->block_count(copy);
    for (uint64_t block = 1; succeeded && block < count; block++) {
        uint64_t claim = live_claim(copy, block);
        if (claim_state(claim) == BLOCK_NAMES && live_read_block(copy, block, claim)) {
            succeeded = copy->write(copy, copy->written++);
        }
    }
    copy->read(copy, 0, copy->buffer.bytes, BLOCK_BYTES);
    copy->buffer.file.state = FILE_SNAPSHOT;
    copy->buffer.file.length_bytes = copy->written * BLOCK_BYTES;
    copy->buffer.file.left_out += copy->left_out;
    return succeeded && copy->write(copy, 0);
}

#endif
