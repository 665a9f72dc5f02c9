/* The file is read, not mapped: its writer may trim it at any time, which would raise SIGBUS. */
#include "read/etch/file/live_file.h"

#include "base/descriptor.h"
#include "base/machine.h"
#include "base/memory.h"
#include "base/temporary.h"
#include "format/files/status.h"
#include "format/live_copy.h"
#include "read/etch/file/stream_clock.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    GROWTH_BLOCKS = 1 << 20,
    CALIBRATION_MARGIN_NS = 1000000, /* the copy may get a later one */
};

struct file_copy {
    struct live_copy copy;
    int from;
    int to;
    struct stream_clock clock;
    int64_t start_ns; /* of the copy, on CLOCK_MONOTONIC */
    int64_t wanted_from_ns;
    found_blocks *left_in_place;
};

bool live_file_is_held(int descriptor) {
    struct file_header header;
    return trace_is_live(descriptor, &header) && header.version <= FILE_VERSION &&
           header.incompatible_features == 0;
}

static void read_file(struct live_copy *copy, uint64_t offset, void *bytes, size_t length) {
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
#ifndef __SANITIZE_THREAD__
    __atomic_thread_fence(__ATOMIC_ACQUIRE); /* pairs with the release in chunk_commit() */
#endif
    ssize_t count = pread(((struct file_copy *)copy)->from, bytes, length, (off_t)offset);
    size_t filled = count > 0 ? (size_t)count : 0;
    memset((char *)bytes + filled, 0, length - filled);
}

/* Its open spans are to be aged against the start of the copy. They may end while it is made. */
static void mark_as_running(const struct file_copy *copying, struct file_header *header) {
    uint8_t boot_id[sizeof header->boot_id] = {0};
    read_boot_id(boot_id);
    if (memcmp(boot_id, header->boot_id, sizeof boot_id) == 0) {
        header->alive_ns = copying->start_ns;
    }
    header->ending = FILE_ENDING_NOT_YET;
    header->fired_ns = 0;
}

static bool leaves_in_place(struct live_copy *copy, uint64_t block, uint64_t claim) {
    struct file_copy *copying = (struct file_copy *)copy;
    struct block_header header;
    if (claim_state(claim) != BLOCK_RETIRED) {
        return false;
    }
    read_file(copy, block * BLOCK_BYTES, &header, sizeof header);
    /* Most chunks of a server have a reading of usage, and a window needs only the latest. */
    if ((header.flags & ~(uint64_t)BLOCK_HAS_USAGE) || header.async_names ||
        header.last_ticks == 0 ||
        stream_clock_ns(&copying->clock, header.last_ticks) >= copying->wanted_from_ns ||
        LIVE_FIELD(copy, block, claim) != claim) {
        return false;
    }
    VECTOR_PUSH(copying->left_in_place, (struct found_block){block * BLOCK_BYTES, header});
    return true;
}

static void plan_to_copy_end(struct file_copy *copying, int64_t last_ns) {
    struct file_header header;
    read_file(&copying->copy, 0, &header, sizeof header);
    const struct calibration *calibration = header_calibration(&header);
    if (header.version > 1 && calibration) {
        mark_as_running(copying, &header);
        copying->clock.calibration = *calibration;
        copying->wanted_from_ns =
            stream_limit_ns((wide_ns)header.alive_ns - last_ns - CALIBRATION_MARGIN_NS);
        copying->copy.leaves_in_place = leaves_in_place;
    }
}

static bool write_block(struct live_copy *copy, uint64_t number) {
    int descriptor = ((struct file_copy *)copy)->to;
    if (number == 0) {
        mark_as_running((struct file_copy *)copy, &copy->buffer.file);
    }
    return lseek(descriptor, (off_t)(number * BLOCK_BYTES), SEEK_SET) >= 0 &&
           descriptor_write(descriptor, copy->buffer.bytes, BLOCK_BYTES);
}

int live_file_copy(int descriptor, const char *name, int64_t last_ns, found_blocks *left_in_place,
                   struct error *error) {
    int copy = temporary_open(error);
    if (copy < 0) {
        return -1;
    }
    /* It may grow meanwhile, and a page of names may lie in what is new. */
    struct stat status = {0};
    fstat(descriptor, &status);
    uint64_t most_blocks = 2 * (uint64_t)status.st_size / BLOCK_BYTES + GROWTH_BLOCKS;
    struct file_copy copying = {
        .copy = {read_file, write_block, most_blocks, .most_chunks = UINT64_MAX},
        .from = descriptor,
        .to = copy,
        .start_ns = machine_monotonic_ns(),
        .left_in_place = left_in_place,
    };
    if (last_ns != UNKNOWN) {
        plan_to_copy_end(&copying, last_ns);
    }
    if (!live_copy_run(&copying.copy)) {
        error_set(
            error,
            "%s: it is still being written, and a copy of it could not be made in $TMPDIR: %s",
            name, strerror(errno));
        close(copy);
        return -1;
    }
    return copy;
}
