#include "record/store.h"

#include "record/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

enum {
    /* Names lie outside a ring's size. A page holds about a hundred. */
    MOST_NAME_BLOCKS = 2048,
    LEAST_MAPPED_BLOCKS = 1024,
};

static void release_store(struct retiree *retiree) {
    struct store *store = (struct store *)retiree;
    if (store->header) {
        pages_free(store->header, store->mapped_blocks * BLOCK_BYTES);
    }
    descriptor_close(&store->file);
}

struct store *store_create(void) {
    struct store *store = pages_allocate(sizeof *store);
    if (store) {
        store->retiree = (struct retiree){.bytes = sizeof *store, .release = release_store};
        store->file.number = -1;
    }
    return store;
}

void store_free(struct store *store) {
    release_store(&store->retiree);
    pages_free(store, sizeof *store);
}

void store_destroy(struct store *store) {
    if (store->has_file && store->path.text[0]) {
        unlink(store->path.text);
    }
    store_free(store);
}

/* The file's descriptor, opened again if the host has closed it; or -errno. */
static int store_descriptor(struct store *store) {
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

uint64_t store_lead_blocks(const struct store *store) {
    uint64_t lead = lesser(greater(2 * store_position(store), LEAST_LEAD_BLOCKS), MOST_LEAD_BLOCKS);
    return lesser(lead, store->most_chunks / 2 + 1);
}

uint64_t store_useful_blocks(const struct store *store) {
    return lesser(1 + store->most_chunks + LOAD(&store->name_blocks), store->mapped_blocks);
}

RARE int store_reserve(struct store *store, uint64_t needed, uint64_t wanted) {
    uint64_t reserved = LOAD(&store->reserved_blocks);
    wanted = lesser(greater(wanted, needed), file_size_limit() / BLOCK_BYTES);
    if (wanted < needed || wanted <= reserved) {
        return needed <= reserved ? 0 : -EFBIG;
    }
    int descriptor = store_descriptor(store);
    if (descriptor < 0) {
        return descriptor;
    }
    int result;
    while ((result = file_reserve(descriptor, reserved * BLOCK_BYTES, wanted * BLOCK_BYTES)) != 0) {
        if (wanted == needed && result != -EINTR) {
            return result;
        }
        wanted = needed + (wanted - needed) / 4;
    }
    raise_to(&store->reserved_blocks, wanted);
    return 0;
}

static void write_header(struct store *store) {
    struct file_header header = {
        .version = FILE_VERSION,
        .block_bytes = BLOCK_BYTES,
        .stream_id = system_random(),
        .wall_offset_ns = clock_wall_offset_ns(),
        .clock = clock_kind(),
        .mode = store->is_ring ? FILE_RING : FILE_STREAM,
        .length_bytes = BLOCK_BYTES,
    };
    memcpy(header.magic, FILE_MAGIC, FILE_MAGIC_BYTES);
    system_describe_process(&header);
    header.check = file_header_check(&header);
    store->stream_tag = (uint32_t)header.stream_id;

    /* The magic goes last: a file that has it can be read. */
    memcpy((char *)store->header + FILE_MAGIC_BYTES, (char *)&header + FILE_MAGIC_BYTES,
           sizeof header - FILE_MAGIC_BYTES);
    store_calibrate(store);
    uint64_t magic;
    memcpy(&magic, header.magic, sizeof magic);
    STORE_RELEASE((uint64_t *)store->header, magic);
}

/* Under a limit on address space, a stream makes do with a lower cap. */
static bool map_blocks(struct store *store) {
    while (!(store->header = pages_map(store->file.number, store->mapped_blocks * BLOCK_BYTES))) {
        if (store->is_ring || errno != ENOMEM || store->mapped_blocks <= LEAST_MAPPED_BLOCKS) {
            return false;
        }
        store->mapped_blocks /= 4;
    }
    return true;
}

int store_open(struct store *store, int descriptor, bool is_ring, uint64_t max_bytes) {
    store->is_ring = is_ring;
    store->most_chunks = max_bytes / BLOCK_BYTES;
    store->mapped_blocks = store->most_chunks + (is_ring ? 1 + MOST_NAME_BLOCKS : 0);
    store->used_blocks = 1;
    store->first_missing_site = RECORD_SITE_LIMIT;
    if (descriptor >= 0) {
        store->has_file = true;
        store->file = descriptor_keep(descriptor);
        store->is_on_disk = !file_is_in_memory(store->file.number);
        int result = store_reserve(store, 1, 1);
        if (result != 0) {
            return result;
        }
    }
    if (!map_blocks(store)) {
        return -errno;
    }
    if (!store->has_file) {
        store->reserved_blocks = store->mapped_blocks;
    }
    write_header(store);
    return 0;
}

/* The two slots take turns, so one is whole whenever the process dies. */
RARE void store_calibrate(struct store *store) {
    if (EXCHANGE(&store->is_calibrating, true)) {
        return;
    }
    struct calibration calibration = clock_calibrate();
    calibration.number = ++store->calibration_number;
    calibration.check = calibration_check(&calibration);
    store->header->calibrations[calibration.number % 2] = calibration;
    STORE(&store->is_calibrating, false);
}

struct block_header *store_take_fresh(struct store *store, uint64_t *number) {
    *number = LOAD(&store->used_blocks);
    do {
        /* A closed store's count is past any mapping. */
        if (*number >= store->mapped_blocks) {
            return NULL;
        }
        if (*number >= LOAD(&store->reserved_blocks)) {
            uint64_t wanted =
                lesser(*number + store_lead_blocks(store), store_useful_blocks(store));
            if (store_reserve(store, *number + 1, wanted) != 0) {
                return NULL;
            }
        }
        /* Marked before it counts, so that a blank block within a stream can only be damage. */
        COMPARE_SWAP(&store_block(store, *number)->claim, &(uint64_t){0},
                     claim_of(*number, BLOCK_RESETTING));
    } while (!COMPARE_SWAP(&store->used_blocks, number, *number + 1));
    raise_to(&store->header->length_bytes, (*number + 1) * BLOCK_BYTES);
    return store_block(store, *number);
}

/* Takes room in the page. A reader knows a finished entry by its check. */
static bool append_name(struct block_header *page, const struct name_entry *entry) {
    uint64_t used = LOAD(&page->commit);
    do {
        if (used + entry->bytes > BLOCK_BYTES) {
            return false;
        }
    } while (!COMPARE_SWAP(&page->commit, &used, used + entry->bytes));
    memcpy((char *)page + used, entry, entry->bytes);
    return true;
}

bool store_add_name(struct store *store, const struct name_entry *entry) {
    struct block_header *page = LOAD(&store->names_page);
    if (page && append_name(page, entry)) {
        return true;
    }
    uint64_t number;
    if (FETCH_ADD(&store->name_blocks, 1) >= MOST_NAME_BLOCKS ||
        !(page = store_take_fresh(store, &number))) {
        FETCH_ADD(&store->name_blocks, -1);
        return false;
    }
    page->stream_tag = store->stream_tag;
    STORE(&page->commit, sizeof *page);
    append_name(page, entry);
    STORE(&page->claim, claim_of(number, BLOCK_NAMES));
    STORE(&store->names_page, page);
    return true;
}

void store_note_missing_site(struct store *store, uint32_t site) {
    uint64_t first = LOAD(&store->first_missing_site);
    while (site < first && !COMPARE_SWAP(&store->first_missing_site, &first, site)) {
    }
    epoch_nudge(); /* takes every writer off the fast path before the site can be used */
}

void store_close(struct store *store) {
    uint64_t used_blocks = FETCH_OR(&store->used_blocks, STORE_CLOSED);
    if (used_blocks & STORE_CLOSED) {
        return;
    }
    uint64_t length_bytes = used_blocks * BLOCK_BYTES;
    store_calibrate(store);
    raise_to(&store->header->length_bytes, length_bytes);
    STORE(&store->header->state, FILE_CLOSED);
    pages_disconnect(store->header, store->mapped_blocks * BLOCK_BYTES);
    int descriptor = store->has_file ? store_descriptor(store) : -1;
    if (descriptor >= 0) {
        /* A failure leaves unused blocks at the end, which readers pass over. */
        (void)!ftruncate(descriptor, (off_t)length_bytes);
        flock(descriptor, LOCK_UN);
    }
}

void store_abandon(struct store *store) {
    FETCH_OR(&store->used_blocks, STORE_CLOSED);
    pages_disconnect(store->header, store->mapped_blocks * BLOCK_BYTES);
    descriptor_close(&store->file);
    store->path.text[0] = '\0';
}
