/* The checksum of a chunk's records.
 *
 * It is Fletcher's, over eight columns of 64-bit words, so that a writer can sum a whole chunk in
 * about 100 ns with the vector instructions that every 64-bit processor has. */
#ifndef ETCH_FORMAT_SEAL_H
#define ETCH_FORMAT_SEAL_H

#include "format/layout.h"

typedef uint64_t seal_vector __attribute__((vector_size(16), aligned(4), may_alias));

enum {
    SEAL_VECTORS = 4,
    SEAL_ROW_BYTES = SEAL_VECTORS * sizeof(seal_vector)
};

struct seal_sums {
    seal_vector plain[SEAL_VECTORS];
    seal_vector weighted[SEAL_VECTORS];
};

static inline __attribute__((always_inline)) void seal_add_row(struct seal_sums *sums,
                                                               const void *row) {
#pragma GCC unroll 4
    for (int i = 0; i < SEAL_VECTORS; i++) {
        sums->plain[i] += ((const seal_vector *)row)[i];
        sums->weighted[i] += sums->plain[i];
    }
}

static inline uint64_t seal_mix(uint64_t hash, seal_vector sum) {
    hash = (hash ^ sum[0]) * 0x9e3779b97f4a7c15U;
    hash = (hash ^ hash >> 32 ^ sum[1]) * 0x9e3779b97f4a7c15U;
    return hash ^ hash >> 32;
}

/* The checksum of the chunk's first `used` bytes above that number, which is in the low 16 bits. */
static __attribute__((noinline, unused)) uint64_t chunk_seal(const struct block_header *chunk,
                                                             size_t used) {
    struct seal_sums sums = {0};
    const uint8_t *next = (const uint8_t *)(chunk + 1);
    size_t left = used - sizeof *chunk;
    for (; left >= SEAL_ROW_BYTES; left -= SEAL_ROW_BYTES, next += SEAL_ROW_BYTES) {
        seal_add_row(&sums, next);
    }
    seal_vector last[SEAL_VECTORS] = {{0}};
    memcpy(last, next, left);
    seal_add_row(&sums, last);

    uint64_t hash = chunk->first_ticks;
#pragma GCC unroll 4
    for (int i = 0; i < SEAL_VECTORS; i++) {
        hash = seal_mix(hash, sums.plain[i] ^ sums.weighted[i] << 1);
    }
    return hash << COMMIT_USED_BITS | used;
}

/* False if the chunk has a seal, and its records are not the ones that were sealed. */
static inline bool chunk_is_intact(const struct block_header *chunk) {
    size_t sealed = commit_used(chunk->seal);
    return chunk->seal == 0 ||
           (sealed >= sizeof *chunk && sealed <= BLOCK_BYTES &&
            sealed <= commit_used(chunk->commit) && chunk->seal == chunk_seal(chunk, sealed));
}

#endif
