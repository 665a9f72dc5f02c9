/* Copies a stream while its writers run: the reading side of docs/chunk-protocol.md.
 * Snapshots use it from inside the process, and the command from outside.
 *
 * The newest chunks go first, since writers reuse the oldest. What they overwrite meanwhile is
 * counted. Names go last, so that every copied record finds its own. */
#ifndef ETCH_FORMAT_LIVE_COPY_H
#define ETCH_FORMAT_LIVE_COPY_H

#include "format/seal.h"

/* The first member of the caller's own struct. */
struct live_copy {
    /* Reads whole words, and only after all earlier reads. Past the end it gives zeroes. */
    void (*read)(struct live_copy *copy, uint64_t offset, void *bytes, size_t length);
    /* Writes `buffer` as the copy's block of this number. Block 0 comes last. */
    bool (*write)(struct live_copy *copy, uint64_t number);
    uint64_t most_blocks; /* whatever the header says */
    uint64_t most_chunks; /* older ones are counted as overwritten */
    /* Optional. True for a chunk that the caller will read where it lies, and count itself. */
    bool (*leaves_in_place)(struct live_copy *copy, uint64_t block, uint64_t claim);

    union block buffer;
    bool is_version_1;
    uint64_t written;
    uint64_t left_out;
    uint64_t too_short;
    struct lost_ends lost_ends;
};

static inline uint64_t live_word(struct live_copy *copy, uint64_t block, size_t field) {
    uint64_t word;
    copy->read(copy, block * BLOCK_BYTES + field, &word, sizeof word);
    return word;
}

#define LIVE_FIELD(copy, block, field) live_word(copy, block, offsetof(struct block_header, field))

/* How many blocks the stream has now, its header included. */
static inline uint64_t live_block_count(struct live_copy *copy) {
    uint64_t count = live_word(copy, 0, offsetof(struct file_header, length_bytes)) / BLOCK_BYTES;
    return count < copy->most_blocks ? count : copy->most_blocks;
}

/* Fills the buffer with the block's committed part. False if it was claimed anew meanwhile. */
static inline bool live_read_block(struct live_copy *copy, uint64_t block, uint64_t claim) {
    uint64_t retractions = LIVE_FIELD(copy, block, retractions);
    uint64_t commit = LIVE_FIELD(copy, block, commit);
    copy->read(copy, block * BLOCK_BYTES, copy->buffer.bytes, BLOCK_BYTES);
    bool has_records = claim_holds_records(claim) && !copy->is_version_1;
    if (has_records && LIVE_FIELD(copy, block, retractions) != retractions) {
        /* What lay beyond the stable commit may have been written over during the copy. */
        commit = LIVE_FIELD(copy, block, stable);
        copy->read(copy, block * BLOCK_BYTES, copy->buffer.bytes, BLOCK_BYTES);
    }
    size_t used = commit_used(commit);
    used = used < VERSION_1_BLOCK_HEADER_BYTES || used > BLOCK_BYTES ? BLOCK_BYTES : used;
    memset(copy->buffer.bytes + used, 0, BLOCK_BYTES - used);
    struct block_header *header = &copy->buffer.header;
    header->claim = claim;
    header->commit = commit;
    if (has_records && used >= sizeof *header && commit_used(header->seal) != used) {
        header->seal = chunk_seal(header, used);
    }
    return claim_serial(LIVE_FIELD(copy, block, claim)) == claim_serial(claim);
}

/* A chunk that is newer than the copy is no loss, but what it replaced is. */
static inline void live_leave_out(struct live_copy *copy, uint64_t block, uint64_t newest_serial) {
    uint64_t claim = LIVE_FIELD(copy, block, claim);
    struct block_header header;
    copy->read(copy, block * BLOCK_BYTES, &header, sizeof header);
    bool is_newer = claim_holds_records(claim) && claim_serial(claim) > newest_serial;
    copy->left_out += is_newer ? header.count_before : commit_events(header.commit);
    if (!copy->is_version_1) {
        copy->too_short += header.retractions;
        if (!is_newer) {
            lost_ends_add(&copy->lost_ends, &header);
        }
    }
}

static inline bool live_copy_chunk(struct live_copy *copy, uint64_t block, uint64_t newest_serial) {
    uint64_t claim = LIVE_FIELD(copy, block, claim);
    if (claim_state(claim) == BLOCK_UNUSED) {
        return true;
    }
    if (copy->leaves_in_place && claim_serial(claim) <= newest_serial &&
        copy->leaves_in_place(copy, block, claim)) {
        return true;
    }
    /* A chunk that a writer still has may be old, but it holds a thread's latest events. */
    bool is_wanted = copy->written <= copy->most_chunks || claim_state(claim) == BLOCK_OWNED;
    if (claim_holds_records(claim) && claim_serial(claim) <= newest_serial && is_wanted &&
        live_read_block(copy, block, claim)) {
        return copy->write(copy, copy->written++);
    }
    live_leave_out(copy, block, newest_serial);
    return true;
}

/* A page may once have been a chunk, whose events have been counted with the chunks. */
static inline bool live_copy_names(struct live_copy *copy, uint64_t block) {
    uint64_t claim = LIVE_FIELD(copy, block, claim);
    if (claim_state(claim) != BLOCK_NAMES || !live_read_block(copy, block, claim)) {
        return true;
    }
    copy->buffer.header.commit = commit_used(copy->buffer.header.commit);
    if (!copy->is_version_1) {
        copy->buffer.header.retractions = 0;
    }
    return copy->write(copy, copy->written++);
}

static inline bool live_copy_header(struct live_copy *copy) {
    struct file_header *header = &copy->buffer.file;
    copy->read(copy, 0, copy->buffer.bytes, BLOCK_BYTES);
    header->state = FILE_SNAPSHOT;
    header->length_bytes = copy->written * BLOCK_BYTES;
    header->last_index_page = 0;
    header->left_out += copy->left_out;
    header->too_short += copy->too_short;
    struct block_header lost = {.async_names = copy->lost_ends.names,
                                .first_ticks = ~copy->lost_ends.not_from_ticks,
                                .last_ticks = copy->lost_ends.until_ticks};
    lost_ends_add(&header->lost_ends, &lost);
    return copy->write(copy, 0);
}

/* The fields from `buffer` on start as zeroes. Returns false if a write failed. */
static inline bool live_copy_run(struct live_copy *copy) {
    copy->is_version_1 = (uint32_t)live_word(copy, 0, offsetof(struct file_header, version)) == 1;
    uint64_t count = live_block_count(copy);
    uint64_t newest_block = 1;
    uint64_t newest_serial = 0;
    for (uint64_t block = 1; block < count; block++) {
        uint64_t claim = LIVE_FIELD(copy, block, claim);
        if (claim_holds_records(claim) && claim_serial(claim) > newest_serial) {
            newest_serial = claim_serial(claim);
            newest_block = block;
        }
    }
    /* A full stream goes round its last blocks, so those come before the rest. */
    uint64_t first_reused = count > copy->most_chunks ? count - copy->most_chunks : 1;
    first_reused = first_reused > 1 && first_reused <= newest_block ? first_reused : 1;
    copy->written = 1;
    bool succeeded = true;
    for (uint64_t i = first_reused, block = newest_block; succeeded && i < count; i++) {
        succeeded = live_copy_chunk(copy, block, newest_serial);
        block = block > first_reused ? block - 1 : count - 1;
    }
    for (uint64_t block = 1; succeeded && block < first_reused; block++) {
        succeeded = live_copy_chunk(copy, block, newest_serial);
    }
    count = live_block_count(copy);
    for (uint64_t block = 1; succeeded && block < count; block++) {
        succeeded = live_copy_names(copy, block);
    }
    return succeeded && live_copy_header(copy);
}

#endif
