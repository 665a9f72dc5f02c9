#include "record/snapshot.h"

#include "format/live_copy.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

/* Beside one trace, over all runs. */
enum {
    MOST_NUMBERED_SNAPSHOTS = 100
};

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

static RARE bool write_snapshot_block(struct live_copy *copy, uint64_t number) {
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

/* Gives the finished copy its name. */
typedef int snapshot_namer(const char *temporary, const char *path);

static RARE int name_as_asked(const char *temporary, const char *path) {
    int result = trace_path_vacate(path);
    return result == 0 && rename(temporary, path) != 0 ? -errno : result;
}

/* A link never replaces anything, so processes that share a stem lose no snapshot to each other. */
static RARE int name_by_number(const char *temporary, const char *base) {
    struct trace_path path;
    for (uint64_t number = 1; number <= MOST_NUMBERED_SNAPSHOTS; number++) {
        int result = trace_path_number(&path, base, "trigger-", number);
        if (result != 0 || link(temporary, path.text) == 0) {
            return result;
        }
        if (access(path.text, F_OK) != 0) { /* the file system has no links */
            return rename(temporary, path.text) == 0 ? 0 : -errno;
        }
    }
    return -EEXIST;
}

static int copy_store(struct store *store, const char *path, uint64_t most_chunks,
                      snapshot_namer *name) {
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

    int result = open_temporary(snapshot, path);
    if (result >= 0) {
        snapshot->file = descriptor_keep(result);
        bool is_whole = live_copy_run(&snapshot->copy);
        descriptor_close(&snapshot->file);
        result = is_whole ? name(snapshot->temporary.text, path) : snapshot->error;
        unlink(snapshot->temporary.text);
    }
    pages_free(snapshot, sizeof *snapshot);
    return result;
}

int snapshot_write(struct store *store, const char *path) {
    return copy_store(store, path, UINT64_MAX, name_as_asked);
}

int snapshot_write_numbered(struct store *store, const char *base, uint64_t most_chunks) {
    return copy_store(store, base, most_chunks, name_by_number);
}
