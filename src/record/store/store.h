/* A session's memory in one process: a shared mapping of its file, cut into blocks.
 *
 * The whole of the largest possible file is mapped at the start, so blocks never move. A block is
 * handed out only once disk space is reserved for it, so a full disk cannot raise SIGBUS. Any
 * thread may call in at any time, without a lock, unless a function says otherwise. */
#ifndef ETCH_RECORD_STORE_STORE_H
#define ETCH_RECORD_STORE_STORE_H

#include "format/files/path.h"
#include "format/records.h"
#include "record/os/file.h"
#include "record/os/pages.h"

enum {
    /* How far ahead of the writers the file is made ready. It grows with the file. */
    LEAST_PREFAULT_BLOCKS = 16,
    MOST_PREFAULT_BLOCKS = 1024,
    /* Names lie outside a ring's size. A page holds about a hundred. */
    MOST_NAME_BLOCKS = 2048,
    /* The last part of a full stream, which becomes a ring. */
    STREAM_RING_BLOCKS = 4096,
    /* How many names may have an index, which is their place in a site table. */
    NAME_INDEX_LIMIT = 1 << 18,
};

/* How records in this file start for one name. Both are 0 until the file has the name. */
struct site_heads {
    int32_t
        short_head; /* of a begin, and so negative; 0 if the site's number is too high for one */
    uint32_t second_half; /* of a long head, less the length */
};

/* By a name's index. Index 0 is never filled in. */
struct site_table {
    struct site_heads heads[NAME_INDEX_LIMIT];
    uint8_t triggers[NAME_INDEX_LIMIT]; /* the number of the one that watches it, from 1; or 0 */
};

/* For prefault.c, under the control lock. */
struct prefault {
    uint64_t prepared_serial;
    uint64_t released_blocks;
    uint64_t visit_serial;
    int64_t visit_ns;
};

struct store {
    struct deferred_free deferred;

    /* Set before the store is published. */
    char *blocks;
    struct site_table *sites;
    uint64_t mapped_blocks;
    uint64_t most_chunks;
    uint64_t sized_blocks; /* the file is this long already, though perhaps with holes */
    uint32_t stream_tag;
    bool is_ring;
    bool has_file;
    enum file_system file_system;
    struct descriptor file; /* its number changes if the host closes it */

    struct file_header *header; /* the start of the mapping, or once halted `spare_header` */
    uint64_t used_blocks;       /* the header's included; STORE_CLOSED stops it growing */
    uint64_t reserved_blocks;
    uint64_t serial;       /* the last that a block was given */
    uint64_t reuse_cursor; /* the old block that was looked at last */
    uint64_t retry_serial; /* a file that could not grow is tried again from here */
    uint64_t wake_serial;  /* who takes it calls for housekeeping */
    bool is_reusing;
    bool is_halted;

    struct block_header *names_page;
    uint64_t name_blocks;
    uint64_t reused_name_blocks;
    uint32_t short_sites;
    uint32_t long_sites;

    bool is_calibrating; /* a try-lock over the header's calibrations */
    uint32_t calibration_number;

    uint64_t indexed_blocks; /* under the control lock */
    struct prefault prefault;
    struct file_header spare_header;
    struct trace_path path; /* empty if there is none */
};

#define STORE_CLOSED ((uint64_t)1 << 63)

/* A store with nothing mapped, for its path to be filled in; or NULL. */
INTERNAL struct store *store_create(void);
/* Takes over the descriptor of an empty file, or -1 for memory. `header` has the mode, the state
 * and what tells of the family. Returns 0 or -errno. */
INTERNAL int store_open(struct store *store, int descriptor, uint64_t max_bytes,
                        struct file_header header);
/* Completes the file and lets go of it. Late writers write to nowhere. `last_chunks` are those that
 * writers still have, to be sealed. Under the control lock. */
INTERNAL void store_close(struct store *store, uint64_t (*last_chunks)(void *), void *context);
/* In a forked child: lets go of the parent's file without touching it. */
INTERNAL void store_abandon(struct store *store);
/* The file's descriptor, opened again if the host has closed it; or -errno. */
INTERNAL int store_descriptor(struct store *store);

/* Renews the clock's calibration, and the sign of life. */
INTERNAL void store_calibrate(struct store *store);
/* Stops all writing through the mapping, for good, if a write might soon find no room on the disk.
 * True if it has just done so. Under the control lock. */
INTERNAL bool store_halt_if_nearly_full(struct store *store);

/* The most blocks that the file has any use for now. */
INTERNAL uint64_t store_useful_blocks(const struct store *store);
INTERNAL uint64_t store_prefault_blocks(const struct store *store);
/* Reserves `wanted` blocks in all, or fewer if that fails, but at least `needed`. */
INTERNAL int store_reserve(struct store *store, uint64_t needed, uint64_t wanted);

static inline struct file_header *store_header(const struct store *store) {
    return LOAD(&store->header);
}

static inline struct block_header *store_block(const struct store *store, uint64_t number) {
    return (struct block_header *)(store->blocks + number * BLOCK_BYTES);
}

static inline uint64_t store_used_blocks(const struct store *store) {
    return LOAD(&store->used_blocks) & ~STORE_CLOSED;
}

/* Where the blocks that are reused begin, when the file has `used_blocks`. */
static inline uint64_t store_first_reused(const struct store *store, uint64_t used_blocks) {
    enum {
        LEAST_RING_BLOCKS = 8
    };
    uint64_t count = greater(lesser(used_blocks / 2, STREAM_RING_BLOCKS), LEAST_RING_BLOCKS);
    return store->is_ring || count >= used_blocks ? 1 : used_blocks - count;
}

#endif
