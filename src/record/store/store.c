#include "record/store/store.h"

#include "format/files/status.h"
#include "format/seal.h"
#include "record/os/clock.h"
#include "record/os/thread.h"

enum {
    CACHE_WAY_BYTES = 4096,
    SITE_TABLE_SHIFT_BYTES = 7 * 64,
    /* Of a limit on address space, a session takes this share, its tables and threads included. */
    ADDRESS_SHARE = 10,
    TABLE_ALLOWANCE_BYTES = 8 << 20,
    LEAST_MAPPED_BLOCKS = 64,
    /* Where a rewrite needs space, recording stops with this much left. */
    LEAST_FREE_BYTES = 64 << 20,
};

/* An event reads the same entry of every session's table, and writes the header of every session's
 * block. Were all of them page-aligned, they would evict each other from one set of the L1 cache.
 * So each table starts at another place in its first page. */
static RARE struct site_table *site_table_create(void) {
    static unsigned created;
    char *pages = pages_allocate(CACHE_WAY_BYTES + sizeof(struct site_table));
    size_t offset = FETCH_ADD(&created, 1) * (size_t)SITE_TABLE_SHIFT_BYTES % CACHE_WAY_BYTES;
    return pages ? (struct site_table *)(pages + offset) : NULL;
}

static RARE void site_table_free(struct site_table *table) {
    uintptr_t pages = (uintptr_t)table / CACHE_WAY_BYTES * CACHE_WAY_BYTES;
    pages_free((void *)pages, CACHE_WAY_BYTES + sizeof *table);
}

static RARE void release_store(struct deferred_free *deferred) {
    struct store *store = (struct store *)deferred;
    pages_free(store->blocks, store->mapped_blocks * BLOCK_BYTES);
    site_table_free(store->sites);
    descriptor_close(&store->file);
}

RARE struct store *store_create(void) {
    struct store *store = pages_allocate(sizeof *store);
    if (store) {
        store->deferred = (struct deferred_free){.bytes = sizeof *store, .release = release_store};
        store->file.number = -1;
    }
    return store;
}

RARE int store_descriptor(struct store *store) {
    struct descriptor held = {LOAD(&store->file.number), store->file.device, store->file.inode};
    if (descriptor_is_ours(&held)) {
        return held.number;
    }
    int number = store->path.text[0] ? file_open(store->path.text, O_RDWR | O_NONBLOCK) : -EBADF;
    if (number < 0) {
        return number;
    }
    struct descriptor reopened = descriptor_keep(number);
    bool is_same_file = reopened.device == held.device && reopened.inode == held.inode;
    if (is_same_file && COMPARE_SWAP(&store->file.number, &held.number, reopened.number)) {
        return reopened.number;
    }
    descriptor_close(&reopened);
    return is_same_file ? held.number : -ESTALE;
}

uint64_t store_prefault_blocks(const struct store *store) {
    uint64_t distance = greater(2 * LOAD(&store->serial), LEAST_PREFAULT_BLOCKS);
    return lesser(lesser(distance, MOST_PREFAULT_BLOCKS), store->most_chunks / 2 + 1);
}

uint64_t store_useful_blocks(const struct store *store) {
    return lesser(1 + store->most_chunks + LOAD(&store->name_blocks), store->mapped_blocks);
}

static bool is_nearly_full(const struct store *store, int descriptor) {
    return store->file_system == FILE_SYSTEM_OTHER &&
           file_system_free_bytes(descriptor) < LEAST_FREE_BYTES;
}

/* A worker that has closed its descriptors and may not open the file has only its mapping. That
 * can fill the file's holes, but not make it longer. */
static int reserve_blocks(struct store *store, uint64_t start, uint64_t end) {
    int descriptor = store_descriptor(store);
    if (descriptor < 0) {
        return end > store->sized_blocks
                   ? descriptor
                   : pages_populate(store_block(store, start), (end - start) * BLOCK_BYTES);
    }
    return is_nearly_full(store, descriptor)
               ? -ENOSPC
               : file_reserve(descriptor, start * BLOCK_BYTES, end * BLOCK_BYTES);
}

RARE int store_reserve(struct store *store, uint64_t needed, uint64_t wanted) {
    uint64_t reserved = LOAD(&store->reserved_blocks);
    wanted = lesser(greater(wanted, needed), file_size_limit() / BLOCK_BYTES);
    if (wanted < needed || wanted <= reserved) {
        return needed <= reserved ? 0 : -EFBIG;
    }
    needed = greater(needed, reserved);
    int result;
    while (wanted > reserved && (result = reserve_blocks(store, reserved, wanted)) != 0) {
        if (wanted == needed && result != -EINTR) {
            return result;
        }
        wanted = needed + (wanted - needed) / 4;
    }
    raise_to(&store->reserved_blocks, wanted);
    return 0;
}

static void write_header(struct store *store, struct file_header header) {
    memcpy(header.magic, FILE_MAGIC, FILE_MAGIC_BYTES);
    header.version = FILE_VERSION;
    header.block_bytes = BLOCK_BYTES;
    header.stream_id = system_random();
    header.wall_offset_ns = clock_wall_offset_ns();
    header.clock = clock_kind();
    process_describe(&header);
    header.pid = (uint32_t)getpid();
    header.check = file_header_check(&header);
    header.length_bytes = BLOCK_BYTES;
    header.image_id = process_image_id();
    header.inode = store->file.inode;
    if (store->has_file && flock(store->file.number, LOCK_EX | LOCK_NB) != 0) {
        header.flags |= FILE_IS_UNLOCKED;
    }
    store->stream_tag = (uint32_t)header.stream_id;

    /* The magic goes last: a file that has it can be read. */
    store->header = (struct file_header *)store->blocks;
    memcpy(store->blocks + FILE_MAGIC_BYTES, (char *)&header + FILE_MAGIC_BYTES,
           sizeof header - FILE_MAGIC_BYTES);
    store_calibrate(store);
    uint64_t magic;
    memcpy(&magic, header.magic, sizeof magic);
    STORE_RELEASE((uint64_t *)store->blocks, magic);
}

/* Where address space is short, a session makes do with a lower size. */
static bool map_blocks(struct store *store, uint64_t max_bytes) {
    uint64_t share = pages_address_limit() / ADDRESS_SHARE;
    uint64_t allowed = (share - lesser(share, TABLE_ALLOWANCE_BYTES)) / BLOCK_BYTES;
    uint64_t chunks = max_bytes / BLOCK_BYTES;
    uint64_t wanted = chunks + (store->is_ring ? 1 + MOST_NAME_BLOCKS : 0);
    store->mapped_blocks = lesser(wanted, greater(allowed, LEAST_MAPPED_BLOCKS));
    while (!(store->blocks = pages_map(store->file.number, store->mapped_blocks * BLOCK_BYTES))) {
        if (errno != ENOMEM || store->mapped_blocks <= LEAST_MAPPED_BLOCKS) {
            return false;
        }
        store->mapped_blocks /= 4;
    }
    uint64_t for_names =
        store->is_ring && store->mapped_blocks < wanted ? store->mapped_blocks / 8 : 0;
    store->most_chunks = lesser(chunks, store->mapped_blocks - for_names);
    return true;
}

/* A forked child may soon close its descriptor and give up the right to open the file. */
static void size_file_ahead(struct store *store) {
    uint64_t blocks = lesser(store->is_ring ? store->most_chunks : STREAM_RING_BLOCKS,
                             lesser(store->mapped_blocks, file_size_limit() / BLOCK_BYTES));
    if (ftruncate(store->file.number, (off_t)(blocks * BLOCK_BYTES)) == 0) {
        store->sized_blocks = blocks;
    }
}

RARE int store_open(struct store *store, int descriptor, uint64_t max_bytes,
                    struct file_header header) {
    store->is_ring = header.mode == FILE_RING;
    store->used_blocks = 1;
    if (descriptor >= 0) {
        store->has_file = true;
        store->file = descriptor_keep(descriptor);
        store->file_system = file_prepare(store->file.number);
        int result = store_reserve(store, 1, 1);
        if (result != 0) {
            return result;
        }
    }
    if (!(store->sites = site_table_create()) || !map_blocks(store, max_bytes)) {
        return -errno;
    }
    write_header(store, header);
    if (!store->has_file) {
        store->reserved_blocks = store->mapped_blocks;
    } else if (header.flags & FILE_IS_FORKED) {
        size_file_ahead(store);
    }
    return 0;
}

/* A write that finds no room fails, where a store to the mapping would kill the host. */
static void write_spare_header(struct store *store) {
    int descriptor = store_descriptor(store);
    if (descriptor >= 0) {
        syscall(SYS_fcntl, descriptor, (long)F_SETFL,
                0L); /* file_reserve() may have set O_APPEND */
        file_write_at(descriptor, &store->spare_header, sizeof store->spare_header, 0);
    }
}

/* The two calibrations take turns, so one is whole whenever the process dies. */
RARE void store_calibrate(struct store *store) {
    if (EXCHANGE(&store->is_calibrating, true)) {
        return;
    }
    struct file_header *header = store_header(store);
    struct calibration calibration = clock_calibrate();
    calibration.number = ++store->calibration_number;
    calibration.check = calibration_check(&calibration);
    header->calibrations[calibration.number % 2] = calibration;
    STORE_RELAXED(&header->alive_ns, clock_monotonic_ns());
    STORE_RELAXED(&header->latest_wall_offset_ns, clock_wall_offset_ns());
    if (LOAD(&store->is_halted)) {
        write_spare_header(store);
    }
    STORE(&store->is_calibrating, false);
}

RARE RACES_BY_DESIGN bool store_halt_if_nearly_full(struct store *store) {
    if (store->is_halted || store->file_system != FILE_SYSTEM_OTHER ||
        !is_nearly_full(store, store_descriptor(store))) {
        return false;
    }
    FETCH_OR(&store->header->flags, FILE_STOPPED_EARLY);
    STORE(&store->is_halted, true);
    file_read_at(store->file.number, &store->spare_header, sizeof store->spare_header, 0);
    STORE(&store->header, &store->spare_header);
    return true;
}

/* Through the descriptor, since by now no late writer can change what that reads. */
static void seal_chunk(int descriptor, uint64_t number) {
    union block chunk;
    file_read_at(descriptor, &chunk, sizeof chunk, number * BLOCK_BYTES);
    size_t used = commit_used(chunk.header.commit);
    if (claim_holds_records(chunk.header.claim) && used >= sizeof chunk.header &&
        used <= BLOCK_BYTES) {
        uint64_t seal = chunk_seal(&chunk.header, used);
        file_write_at(descriptor, &seal, sizeof seal,
                      number * BLOCK_BYTES + offsetof(struct block_header, seal));
    }
}

RARE void store_close(struct store *store, uint64_t (*last_chunks)(void *), void *context) {
    uint64_t used_blocks = FETCH_OR(&store->used_blocks, STORE_CLOSED);
    struct file_header *header = store->header;
    bool is_unused = LOAD(&header->state) == FILE_UNUSED && LOAD(&header->dropped) == 0;
    raise_to(&header->length_bytes, used_blocks * BLOCK_BYTES);
    STORE(&header->state, is_unused ? FILE_UNUSED : FILE_CLOSED);
    store_calibrate(store);
    pages_disconnect(store->blocks, store->mapped_blocks * BLOCK_BYTES);
    int descriptor = store->has_file ? store_descriptor(store) : -1;
    if (descriptor < 0) {
        return; /* that leaves unused blocks at the end, which readers pass over */
    }
    syscall(SYS_fcntl, descriptor, (long)F_SETFL, 0L);
    for (uint64_t number; (number = last_chunks(context)) != 0;) {
        if (number < used_blocks) {
            seal_chunk(descriptor, number);
        }
    }
    (void)!ftruncate(descriptor, (off_t)(used_blocks * BLOCK_BYTES));
    if (is_unused) {
        unlink(store->path.text);
    }
    flock(descriptor, LOCK_UN);
}

RARE void store_abandon(struct store *store) {
    FETCH_OR(&store->used_blocks, STORE_CLOSED);
    pages_disconnect(store->blocks, store->mapped_blocks * BLOCK_BYTES);
    descriptor_close(&store->file);
    store->path.text[0] = '\0';
}
