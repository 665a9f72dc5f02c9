/* The .etch file: a header, then blocks of one size, each a chunk of records or a page of names.
 *
 * docs/file-format.md describes it, and docs/chunk-protocol.md how it is written and read without
 * locks. Everything is little-endian and aligned to its size. Released: fields are only added. */
#ifndef ETCH_FORMAT_LAYOUT_H
#define ETCH_FORMAT_LAYOUT_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "etch needs a little-endian machine");

#define FILE_MAGIC \
    "\x89"         \
    "ETCH\r\n\x1a"

enum {
    FILE_MAGIC_BYTES = 8,
    FILE_VERSION = 1,
    BLOCK_BYTES = 8192, /* the header takes one too */
    WORD_BYTES = 8,
};

enum file_clock {
    FILE_CLOCK_MONOTONIC = 0,
    FILE_CLOCK_TSC = 1,
    FILE_CLOCK_ARM_COUNTER = 2
};
enum file_mode {
    FILE_STREAM = 0,
    FILE_RING = 1
};

enum file_state {
    FILE_OPEN = 0, /* live, or its writer died */
    FILE_CLOSED = 1,
    FILE_SNAPSHOT = 2,
};

/* ns = anchor_ns + (ticks - anchor_ticks) * rate / 2^32 */
struct calibration {
    uint64_t anchor_ticks;
    int64_t anchor_ns;
    uint64_t rate;
    uint32_t number; /* of the two that are whole, the higher is used */
    uint32_t check;  /* checksum() of the fields above */
};

struct file_header {
    char magic[FILE_MAGIC_BYTES];
    uint32_t version;
    uint32_t block_bytes;
    uint64_t compatible_features;   /* a reader may ignore these */
    uint64_t incompatible_features; /* a reader must know all that are set */
    uint64_t stream_id;
    uint8_t boot_id[16];
    uint64_t process_instance; /* the same for all streams of one process */
    int64_t wall_offset_ns;    /* add to CLOCK_MONOTONIC to get Unix time */
    uint32_t pid;
    uint16_t clock;
    uint16_t mode;
    char process_name[44];
    uint32_t check; /* checksum() of the fields above, which never change */

    uint64_t length_bytes; /* the stream is at least this long */
    uint64_t state;
    uint64_t dropped;         /* events */
    uint64_t dropped_parts;   /* ends and late values of spans whose begins were recorded */
    uint64_t left_out;        /* overwritten events that no block of this file counts */
    uint64_t missed_triggers; /* slow spans that got no snapshot */
    struct calibration calibrations[2];
};

enum block_state {
    BLOCK_UNUSED = 0,
    BLOCK_RESETTING = 1, /* claimed, with no valid header yet */
    BLOCK_OWNED = 2,     /* its lane is appending to it */
    BLOCK_KEPT = 3,      /* the one before, so that a thread's latest events are never few */
    BLOCK_PARKED = 4,    /* its thread has ended, and the next may go on with it */
    BLOCK_RETIRED = 5,
    BLOCK_NAMES = 6,
};

struct block_header {
    uint64_t claim;        /* serial << 3 | state; a new serial for every use of a block */
    uint64_t commit;       /* events << 16 | bytes used, this header included */
    uint64_t count_before; /* commit's events when this use began; they count over all uses */
    uint64_t sequence;     /* among its lane's chunks */
    uint32_t lane;
    uint32_t stream_tag; /* the low half of stream_id */
};

enum {
    CLAIM_STATE_BITS = 3,
    COMMIT_USED_BITS = 16,
    COMMIT_ONE_EVENT = 1 << COMMIT_USED_BITS
};

_Static_assert(sizeof(struct file_header) == 240 && sizeof(struct block_header) == 40, "released");

static inline uint64_t claim_of(uint64_t serial, enum block_state state) {
    return serial << CLAIM_STATE_BITS | state;
}

static inline uint64_t claim_serial(uint64_t claim) {
    return claim >> CLAIM_STATE_BITS;
}

static inline enum block_state claim_state(uint64_t claim) {
    return (enum block_state)(claim & ((1 << CLAIM_STATE_BITS) - 1));
}

static inline int claim_holds_records(uint64_t claim) {
    return claim_state(claim) >= BLOCK_OWNED && claim_state(claim) <= BLOCK_RETIRED;
}

static inline size_t commit_used(uint64_t commit) {
    return (uint16_t)commit;
}

static inline uint64_t commit_events(uint64_t commit) {
    return commit >> COMMIT_USED_BITS;
}

static inline size_t round_to_words(size_t bytes) {
    return (bytes + WORD_BYTES - 1) & ~(size_t)(WORD_BYTES - 1);
}

/* 32-bit FNV-1a. */
static inline uint32_t checksum(const void *bytes, size_t length) {
    uint32_t hash = 2166136261U;
    for (size_t i = 0; i < length; i++) {
        hash = (hash ^ ((const uint8_t *)bytes)[i]) * 16777619U;
    }
    return hash;
}

static inline uint32_t file_header_check(const struct file_header *header) {
    return checksum(header, offsetof(struct file_header, check));
}

static inline uint32_t calibration_check(const struct calibration *calibration) {
    return checksum(calibration, offsetof(struct calibration, check));
}

static inline int has_file_magic(const void *bytes) {
    return memcmp(bytes, FILE_MAGIC, FILE_MAGIC_BYTES) == 0;
}

#endif
