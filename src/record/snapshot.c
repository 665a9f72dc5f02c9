#include "record/snapshot.h"

#include "format/live_copy.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

struct snapshot {
    struct live_copy copy;
    const struct store *store;
    struct descriptor file;
    uint64_t size_limit;
    int error;
    struct trace_path temporary;
};

/* It races with the writers by design, and live_read_block() throws away what they tore. */
__attribute__((no_sanitize("thread"))) static void
read_store(struct live_copy *copy, uint64_t offset, void *bytes, size_t length) {
    const struct store *store = ((struct snapshot *)copy)->store;
    const volatile uint64_t *words = (const uint64_t *)((const char *)store->header + offset);
    FENCE_ACQUIRE();
    for (size_t i = 0; i < length / WORD_BYTES; i++) {
        uint64_t word = words[i];
        __builtin_memcpy((char *)bytes + i * WORD_BYTES, &word, sizeof word);
    }
}

static uint64_t count_store_blocks(struct live_copy *copy) {
    return store_used_blocks(((struct snapshot *)copy)->store);
}

static bool write_snapshot_block(struct live_copy *copy, uint64_t number) {
    struct snapshot *snapshot = (struct snapshot *)copy;
    if ((number + 1) * BLOCK_BYTES > snapshot->size_limit) {
        snapshot->error = -EFBIG;
    } else {
        snapshot->error = file_write_at(snapshot->file.number, copy->buffer.bytes, BLOCK_BYTES,
                                        number * BLOCK_BYTES);
    }
    return snapshot->error == 0;
}

/* Hidden, so that whoever reads the directory meanwhile passes over it. */
static int open_temporary(struct snapshot *snapshot, const char *path) {
    const char *slash = strrchr(path, '/');
    int folder_length = slash ? (int)(slash - path) + 1 : 0;
    int length =
        snprintf(snapshot->temporary.text, sizeof snapshot->temporary.text, "%.*s.etch-%016llx",
                 folder_length, path, (unsigned long long)system_random());
    if (length >= (int)sizeof snapshot->temporary.text) {
        return -ENAMETOOLONG;
    }
    return file_open(snapshot->temporary.text, O_WRONLY | O_CREAT | O_EXCL);
}

static int write_and_rename(struct snapshot *snapshot, const char *path) {
    int descriptor = open_temporary(snapshot, path);
    if (descriptor < 0) {
        return descriptor;
    }
    snapshot->file = descriptor_keep(descriptor);
    int result = live_copy_run(&snapshot->copy) ? trace_path_vacate(path) : snapshot->error;
    descriptor_close(&snapshot->file);
    if (result == 0 && rename(snapshot->temporary.text, path) != 0) {
        result = -errno;
    }
    if (result != 0) {
        unlink(snapshot->temporary.text);
    }
    return result;
}

int snapshot_write(struct store *store, const char *path, uint64_t most_chunks) {
    struct snapshot *snapshot = pages_allocate(sizeof *snapshot);
    if (!snapshot) {
        return -ENOMEM;
    }
    snapshot->copy.read = read_store;
    snapshot->copy.block_count = count_store_blocks;
    snapshot->copy.write = write_snapshot_block;
    snapshot->copy.most_chunks = most_chunks;
    snapshot->store = store;
    snapshot->size_limit = file_size_limit();
    store_calibrate(store);
    int result = write_and_rename(snapshot, path);
    pages_free(snapshot, sizeof *snapshot);
    return result;
}
