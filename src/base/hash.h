/* Fast hashes for tables in memory. Nothing stored depends on them. */
#ifndef ETCH_BASE_HASH_H
#define ETCH_BASE_HASH_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

static inline uint64_t hash_words(uint64_t a, uint64_t b) {
    __uint128_t product = (__uint128_t)(a ^ 0x9e3779b97f4a7c15U) * (b ^ 0xd1b54a32d192ed03U);
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

static inline uint64_t hash_load(const char *bytes, size_t length) {
    uint64_t word = 0;
    memcpy(&word, bytes, length);
    return word;
}

/* The last words overlap those before them, so that no load has a length known only at run time. */
static inline uint64_t hash_bytes(const char *bytes, size_t length) {
    const char *end = bytes + length;
    uint64_t hash = length * 0xff51afd7ed558ccdU;
    if (length >= 8) {
        for (; end - bytes > 16; bytes += 16) {
            hash = hash_words(hash_load(bytes, 8) ^ hash, hash_load(bytes + 8, 8));
        }
        const char *first = length >= 16 ? end - 16 : bytes;
        return hash_words(hash_load(first, 8) ^ hash, hash_load(end - 8, 8));
    }
    if (length >= 4) {
        return hash_words(hash_load(bytes, 4) ^ hash, hash_load(end - 4, 4));
    }
    for (; bytes < end; bytes++) {
        hash = hash << 8 | (uint8_t)*bytes;
    }
    return hash_words(hash, length);
}

#endif
