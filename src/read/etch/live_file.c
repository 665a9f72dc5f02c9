/* The file is read, not mapped: its writer may trim it at any time, which would raise SIGBUS. */
#include "read/etch/live_file.h"

#include "base/descriptor.h"
#include "base/memory.h"
#include "base/temporary.h"
#include "format/live_copy.h"

#include <errno.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

struct file_copy {
    struct live_copy copy;
    int from;
    int to;
};

bool live_file_is_held(int descriptor) {
    if (flock(descriptor, LOCK_SH | LOCK_NB) != 0) {
        return errno == EWOULDBLOCK;
    }
    flock(descriptor, LOCK_UN);
    return false;
}

static void read_file(struct live_copy *copy, uint64_t offset, void *bytes, size_t length) {
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
#ifndef __SANITIZE_THREAD__
    __atomic_thread_fence(__ATOMIC_ACQUIRE); /* pairs with the release in block_commit() */
#endif
    ssize_t count = pread(((struct file_copy *)copy)->from, bytes, length, (off_t)offset);
    size_t filled = count > 0 ? (size_t)count : 0;
    memset((char *)bytes + filled, 0, length - filled);
}

static uint64_t count_blocks(struct live_copy *copy) {
    struct stat status = {0};
    fstat(((struct file_copy *)copy)->from, &status);
    return (uint64_t)status.st_size / BLOCK_BYTES;
}

static bool write_block(struct live_copy *copy, uint64_t number) {
    int descriptor = ((struct file_copy *)copy)->to;
    return lseek(descriptor, (off_t)(number * BLOCK_BYTES), SEEK_SET) >= 0 &&
           descriptor_write(descriptor, copy->buffer.bytes, BLOCK_BYTES);
}

int live_file_copy(int descriptor, const char *name, struct error *error) {
    int copy = temporary_open(error);
    if (copy < 0) {
        return -1;
    }
    struct file_copy copying = {
        .copy = {read_file, count_blocks, write_block, .most_chunks = UINT64_MAX},
        .from = descriptor,
        .to = copy,
    };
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
