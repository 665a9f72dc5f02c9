/* The .etch file: a header, then blocks of one size, each a chunk of records, a page of names or
 * a page of the index.
 *
 * docs/file-format.md describes it, and docs/chunk-protocol.md how it is written and read without
 * locks. Everything is little-endian. Both headers of version 1 are the starts of those here. */
#ifndef ETCH_FORMAT_LAYOUT_H
#define ETCH_FORMAT_LAYOUT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "etch needs a little-endian machine");

#define FILE_MAGIC \
    "\x89"         \
    "ETCH\r\n\x1a"

enum {
    FILE_MAGIC_BYTES = 8,
    FILE_VERSION = 2,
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
    FILE_OPEN = 0, /* live, or its writer never closed it */
    FILE_CLOSED = 1,
    FILE_SNAPSHOT = 2,
    FILE_UNUSED = 3, /* made for a forked child that has recorded nothing yet */
};

/* What became of the process, as far as anyone saw. */
enum file_ending {
    FILE_ENDING_UNKNOWN = 0,
    FILE_ENDING_EXITED = 1,   /* with exit_status */
    FILE_ENDING_SIGNALED = 2, /* exit_status is the signal */
    FILE_ENDING_EXECUTED = 3,
    FILE_ENDING_DAEMONISED = 4,
    FILE_ENDING_NOT_YET = 5, /* it was running when this copy was made */
};

enum file_context {
    FILE_CONTEXT_NONE = 0,
    FILE_CONTEXT_CPU_ONLY = 1,
    FILE_CONTEXT_NO_CALLS = 2,
    FILE_CONTEXT_FULL = 3,
};

enum file_flags {
    FILE_IS_FORKED = 1 << 0,     /* a forked child's */
    FILE_IS_UNLOCKED = 1 << 1,   /* the file system refused the lock that marks a live trace */
    FILE_STOPPED_EARLY = 1 << 2, /* recording stopped for good before the process did */
    FILE_HAS_ONLY_DEFINITIONS = 1 << 3, /* it is of no process */
};

/* ns = anchor_ns + (ticks - anchor_ticks) * rate / 2^32 */
struct calibration {
    uint64_t anchor_ticks;
    int64_t anchor_ns;
    uint64_t rate;
    uint32_t number; /* of the two that are whole, the higher is used */
    uint32_t check;  /* checksum() of the fields above */
};

/* The async ends that were in chunks which are gone. */
struct lost_ends {
    uint64_t names;          /* as in a block's header */
    uint64_t not_from_ticks; /* complemented, so that 0 is none and both bounds only rise */
    uint64_t until_ticks;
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

    /* From here on, version 1 has zeroes. These five never change. */
    uint64_t family_id; /* shared by a session's forked children, and by all of one `etch record` */
    uint64_t image_id;  /* changes when a process calls exec */
    uint64_t inode;     /* of the file that it was recorded in */
    uint32_t path_hash; /* of the path that was asked for */
    uint32_t parent_pid;

    uint32_t flags;
    uint32_t context;
    uint32_t ending;
    int32_t exit_status;
    int64_t alive_ns;              /* the last sign of life, on CLOCK_MONOTONIC */
    int64_t latest_wall_offset_ns; /* as of then; a suspend moves it */
    int64_t fork_ns;               /* when it last forked */
    uint32_t child_pid;            /* of that fork */
    uint32_t detached_pid;         /* a child that has led a new session */
    uint64_t too_short;            /* spans that were taken back, and that no block counts */
    struct lost_ends lost_ends;
    uint64_t fired_ns;          /* the longest span that asked for this snapshot, or the next */
    uint64_t snapshot_requests; /* by a child that may create no file, to its parent */
    uint64_t last_index_page;   /* its block, or 0 */
    uint64_t not_first_reused;  /* the first block that may have been used again, complemented */
};

enum block_state {
    BLOCK_UNUSED = 0,
    BLOCK_RESETTING = 1, /* claimed, with no valid header yet */
    BLOCK_OWNED = 2,     /* a writer is appending to it */
    BLOCK_KEPT = 3,      /* the one before, so that a thread's latest events are never few */
    BLOCK_PARKED = 4,    /* its thread has ended, and the next may go on with it */
    BLOCK_RETIRED = 5,
    BLOCK_NAMES = 6,
    BLOCK_INDEX = 7,
};

enum block_flags {
    BLOCK_IS_ASIDE = 1 << 0,       /* it holds notes, and no events */
    BLOCK_PRECEDES_DROPS = 1 << 1, /* its writer found no next chunk */

    /* What it holds that may bear on other times, for a reader that skips chunks. */
    BLOCK_HAS_ASYNC_BEGINS = 1 << 2,
    BLOCK_HAS_FIBERS = 1 << 3,
    BLOCK_HAS_THREAD_EXIT = 1 << 4,
    BLOCK_HAS_USAGE = 1 << 5,
};

struct block_header {
    uint64_t claim;        /* serial << 3 | state; a new serial for every use of a block */
    uint64_t commit;       /* events << 16 | bytes used, this header included */
    uint64_t count_before; /* commit's events when this use began; they count over all uses */
    uint64_t number;       /* among the chunks of its sequence */
    uint32_t sequence;
    uint32_t stream_tag; /* the low half of stream_id */

    /* Version 1 ends here. */
    uint64_t first_ticks; /* the time base at its start */
    uint64_t last_ticks;  /* no record is later; 0 until its writer leaves it */
    uint64_t seal;        /* chunk_seal() of its records, or of the first of them; or 0 */
    uint64_t async_names; /* async_name_bit() of each async end in it */
    uint64_t retractions; /* spans that were taken back, over all uses */
    uint64_t stable;      /* a commit that no retraction will go behind */
    uint64_t flags;
};

union block {
    struct block_header header;
    struct file_header file;
    uint8_t bytes[BLOCK_BYTES];
};

enum {
    CLAIM_STATE_BITS = 3,
    COMMIT_USED_BITS = 16,
    COMMIT_ONE_EVENT = 1 << COMMIT_USED_BITS,
    VERSION_1_BLOCK_HEADER_BYTES = offsetof(struct block_header, first_ticks),
};

_Static_assert(offsetof(struct file_header, family_id) == 240 && sizeof(struct file_header) == 384,
               "released");
_Static_assert(VERSION_1_BLOCK_HEADER_BYTES == 40 && sizeof(struct block_header) == 96, "released");

static inline uint64_t claim_of(uint64_t serial, enum block_state state) {
    return serial << CLAIM_STATE_BITS | state;
}

static inline uint64_t claim_serial(uint64_t claim) {
    return claim >> CLAIM_STATE_BITS;
}

static inline enum block_state claim_state(uint64_t claim) {
    return (enum block_state)(claim & ((1 << CLAIM_STATE_BITS) - 1));
}

static inline bool claim_holds_records(uint64_t claim) {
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

static inline bool has_file_magic(const void *bytes) {
    return memcmp(bytes, FILE_MAGIC, FILE_MAGIC_BYTES) == 0;
}

/* Widens `lost` by the async ends of a chunk. */
static inline void lost_ends_add(struct lost_ends *lost, const struct block_header *block) {
    if (block->async_names) {
        uint64_t until_ticks = block->last_ticks ? block->last_ticks : UINT64_MAX;
        lost->names |= block->async_names;
        if (~block->first_ticks > lost->not_from_ticks) {
            lost->not_from_ticks = ~block->first_ticks;
        }
        if (until_ticks > lost->until_ticks) {
            lost->until_ticks = until_ticks;
        }
    }
}

#endif
