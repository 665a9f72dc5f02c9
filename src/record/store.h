/* A session's memory: a shared mapping of its file, cut into blocks.
 *
 * The whole of the largest possible file is mapped at the start, so blocks never move. A block is
 * handed out only once disk space is reserved for it, so a full disk cannot raise SIGBUS. Any
 * thread may call in at any time, without a lock, unless a function says otherwise. */
#ifndef ETCH_RECORD_STORE_H
#define ETCH_RECORD_STORE_H

#include "format/records.h"
#include "record/grace.h"
#include "record/system.h"
#include "record/trace_path.h"

/* How far ahead of the writers the file is made ready. It grows with the file. */
enum {
    LEAST_LEAD_BLOCKS = 16,
    MOST_LEAD_BLOCKS = 1024
};

/* For lead.c, under the control lock. */
struct lead {
    uint64_t prepared_position;
    uint64_t released_blocks;
    uint64_t visit_position;
    int64_t visit_ns;
};

struct store {
    struct retiree retiree;

    /* Set before the store is published. */
    struct file_header *header; /* the start of the mapping */
    uint64_t mapped_blocks;
    uint64_t most_chunks;
    uint32_t stream_tag;
    bool is_ring;
    bool has_file;
    bool is_on_disk;        /* write-back makes pages fault again */
    struct descriptor file; /* its number changes if the host closes it */

    uint64_t used_blocks; /* handed out, the header's included; STORE_CLOSED stops it growing */
    uint64_t reserved_blocks;
    uint64_t name_blocks;
    struct block_header *names_page;
    uint64_t first_missing_site; /* sites from this one on may not be in the file */

    uint64_t ring_blocks; /* 0 until the ring first wraps; then the blocks that it goes round */
    uint64_t hand;        /* how many blocks it has passed since */

    uint64_t wake_position; /* who passes it calls for housekeeping */
    bool is_calibrating;    /* a try-lock over the header's calibrations */
    uint32_t calibration_number;

    struct lead lead;
    struct trace_path path; /* empty if there is none */
};

#define STORE_CLOSED ((uint64_t)1 << 63)

/* A store with nothing mapped, for its path to be filled in; or NULL. */
INTERNAL struct store *store_create(void);
/* Takes over the descriptor of an empty file, or -1 for memory. Returns 0 or -errno. */
INTERNAL int store_open(struct store *store, int descriptor, bool is_ring, uint64_t max_bytes);
/* Once no writer can be using it. */
INTERNAL void store_free(struct store *store);
/* The same for a store that was never published, whose file is removed. */
INTERNAL void store_destroy(struct store *store);

/* Completes the file and lets go of it. Late writers write to nowhere. Only the first call
 * does anything. */
INTERNAL void store_close(struct store *store);
/* In a forked child: lets go of the parent's file without touching it. */
INTERNAL void store_abandon(struct store *store);

/* A block that was never used, or NULL. Its number is its serial. */
INTERNAL struct block_header *store_take_fresh(struct store *store, uint64_t *number);
INTERNAL bool store_add_name(struct store *store, const struct name_entry *entry);
INTERNAL void store_note_missing_site(struct store *store, uint32_t site);
INTERNAL void store_calibrate(struct store *store);

/* The most blocks that the file has any use for now. */
INTERNAL uint64_t store_useful_blocks(const struct store *store);
INTERNAL uint64_t store_lead_blocks(const struct store *store);
/* Reserves `wanted` blocks in all, or fewer if that fails, but at least `needed`. */
INTERNAL int store_reserve(struct store *store, uint64_t needed, uint64_t wanted);

static inline struct block_header *store_block(const struct store *store, uint64_t number) {
    return (struct block_header *)((char *)store->header + number * BLOCK_BYTES);
}

static inline uint64_t store_used_blocks(const struct store *store) {
    return LOAD(&store->used_blocks) & ~STORE_CLOSED;
}

/* The serial of the next block to be handed out. */
static inline uint64_t store_position(const struct store *store) {
    uint64_t ring_blocks = LOAD(&store->ring_blocks);
    return ring_blocks ? ring_blocks + LOAD(&store->hand) : store_used_blocks(store);
}

#endif
