#include "record/store/snapshot.h"

#include "format/files/claim.h"
#include "format/live_copy.h"
#include "record/os/thread.h"

enum {
    KEPT_SNAPSHOTS = 10, /* beside one trace, over all runs and processes */
};

struct snapshot {
    struct live_copy copy;
    const struct store *store;
    int source; /* if there is no store */
    struct descriptor file;
    int error;
    struct trace_path temporary;
};

/* live_read_block() throws away what the writers tore. */
static RACES_BY_DESIGN void read_source(struct live_copy *copy, uint64_t offset, void *bytes,
                                        size_t length) {
    const struct snapshot *snapshot = (struct snapshot *)copy;
    FENCE_ACQUIRE();
    if (!snapshot->store) {
        file_read_at(snapshot->source, bytes, length, offset);
        return;
    }
    /* The header's length is not trusted: a child can write to it. */
    if (offset / BLOCK_BYTES >= store_used_blocks(snapshot->store)) {
        memset(bytes, 0, length);
        return;
    }
    const volatile uint64_t *words = (const uint64_t *)(snapshot->store->blocks + offset);
    for (size_t i = 0; i < length / WORD_BYTES; i++) {
        uint64_t word = words[i];
        __builtin_memcpy((char *)bytes + i * WORD_BYTES, &word, sizeof word);
    }
}

static RARE bool write_snapshot_block(struct live_copy *copy, uint64_t number) {
    struct snapshot *snapshot = (struct snapshot *)copy;
    if (number == 0) {
        copy->buffer.file.snapshot_requests = 0; /* this is what they asked for */
    }
    snapshot->error =
        file_write_at(snapshot->file.number, copy->buffer.bytes, BLOCK_BYTES, number * BLOCK_BYTES);
    return snapshot->error == 0;
}

/* Hidden, so that whoever reads the directory meanwhile passes over it. */
static int open_temporary(struct snapshot *snapshot, const char *path) {
    int length =
        snprintf(snapshot->temporary.text, sizeof snapshot->temporary.text, "%.*s.etch-%016llx",
                 (int)trace_path_folder_length(path), path, (unsigned long long)system_random());
    if (length >= (int)sizeof snapshot->temporary.text) {
        return -ENAMETOOLONG;
    }
    return file_open(snapshot->temporary.text, O_WRONLY | O_CREAT | O_EXCL);
}

/* Gives the finished copy its name. */
typedef int snapshot_namer(const char *temporary, const char *path);

static RARE int name_as_asked(const char *temporary, const char *path) {
    int result = trace_vacate(path);
    return result == 0 && rename(temporary, path) != 0 ? -errno : result;
}

/* The snapshots beside a trace. */
struct snapshot_list {
    uint64_t count;
    uint64_t last;
    uint64_t oldest[3];
    uint64_t worst;
    uint64_t worst_ns;
};

static void snapshot_list_add(struct snapshot_list *list, const char *path, uint64_t number) {
    struct file_header header;
    int descriptor = file_open(path, O_RDONLY | O_NONBLOCK);
    file_read_at(descriptor, &header, sizeof header, 0);
    file_close(descriptor);
    list->last = greater(list->last, number);
    if (!has_file_magic(&header) || header.state != FILE_SNAPSHOT) {
        return;
    }
    list->count++;
    if (header.fired_ns > list->worst_ns) {
        list->worst_ns = header.fired_ns;
        list->worst = number;
    }
    for (size_t i = 0; i < 3; i++) {
        uint64_t later = greater(list->oldest[i], number);
        list->oldest[i] = lesser(list->oldest[i], number);
        number = later;
    }
}

/* A link never replaces anything, so processes that share a stem lose no snapshot to each other. */
static RARE int name_by_number(const char *temporary, const char *base) {
    struct snapshot_list list = {.oldest = {UINT64_MAX, UINT64_MAX, UINT64_MAX}};
    struct trace_folder folder;
    trace_folder_open(&folder, base, trace_path_stem_length(base));
    for (uint64_t number; (number = trace_folder_next_numbered(&folder, "trigger-"));) {
        snapshot_list_add(&list, folder.path.text, number);
    }
    struct trace_path *path = &folder.path;
    uint64_t least_wanted = list.oldest[list.oldest[1] == list.worst ? 2 : 1];
    if (list.count >= KEPT_SNAPSHOTS &&
        trace_path_number(path, base, "trigger-", least_wanted) == 0) {
        unlink(path->text);
    }
    for (uint64_t number = list.last + 1;; number++) {
        int result = trace_path_number(path, base, "trigger-", number);
        if (result != 0 || link(temporary, path->text) == 0) {
            return result;
        }
        if (access(path->text, F_OK) != 0) { /* the file system has no links */
            return rename(temporary, path->text) == 0 ? 0 : -errno;
        }
    }
}

static RARE int copy_stream(struct store *store, int source, const char *path, uint64_t most_chunks,
                            snapshot_namer *name) {
    struct snapshot *snapshot = pages_allocate(sizeof *snapshot);
    if (!snapshot) {
        return -ENOMEM;
    }
    snapshot->copy.read = read_source;
    snapshot->copy.write = write_snapshot_block;
    snapshot->copy.most_chunks = most_chunks;
    snapshot->source = source;
    if (store) {
        store_calibrate(store);
        snapshot->store = store;
        snapshot->copy.most_blocks = store->mapped_blocks;
    } else {
        snapshot->copy.most_blocks = (uint64_t)lseek(source, 0, SEEK_END) / BLOCK_BYTES;
    }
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
    return copy_stream(store, -1, path, UINT64_MAX, name_as_asked);
}

RARE int snapshot_write_triggered(struct store *store, int descriptor, const char *base) {
    struct file_header header = {.mode = store && store->is_ring ? FILE_RING : FILE_STREAM};
    if (!store) {
        file_read_at(descriptor, &header, sizeof header, 0);
    }
    uint64_t most_chunks = header.mode == FILE_RING ? UINT64_MAX : STREAM_RING_BLOCKS;
    return copy_stream(store, descriptor, base, most_chunks, name_by_number);
}
