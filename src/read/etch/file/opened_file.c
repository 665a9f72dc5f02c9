#include "read/etch/file/opened_file.h"

#include "read/etch/file/live_file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    LEAST_CACHED_BYTES = 16 << 20
};

struct opened_file {
    struct etch_file file;
    struct etch_file live;      /* what `file` is a copy of; else its descriptor is -1 */
    found_blocks left_in_place; /* the live file's chunks that the copy lacks */
    bool is_cached;
    stream_vector index; /* empty unless it is kept */
};

typedef VECTOR(struct opened_file *) opened_files;

static void opened_file_free(struct opened_file *opened) {
    close(opened->file.descriptor);
    if (opened->live.descriptor >= 0) {
        close(opened->live.descriptor);
    }
    for (size_t i = 0; i < opened->index.count; i++) {
        stream_free(&opened->index.items[i]);
    }
    VECTOR_FREE(&opened->index);
    VECTOR_FREE(&opened->left_in_place);
    memory_free(opened->file.name);
    memory_free(opened);
}

static void free_cached(void *state) {
    opened_files *files = state;
    for (size_t i = 0; i < files->count; i++) {
        opened_file_free(files->items[i]);
    }
    VECTOR_FREE(files);
    memory_free(files);
}

static struct opened_file *find_cached(const struct reader_cache *cache, const char *name) {
    const opened_files *files = cache ? cache->state : NULL;
    for (size_t i = 0; files && i < files->count; i++) {
        if (strcmp(files->items[i]->file.name, name) == 0) {
            return files->items[i];
        }
    }
    return NULL;
}

static void add_cached(struct reader_cache *cache, struct opened_file *opened) {
    if (!cache->state) {
        cache->state = memory_allocate(1, sizeof(opened_files));
        cache->free = free_cached;
    }
    VECTOR_PUSH((opened_files *)cache->state, opened);
    opened->is_cached = true;
}

/* Takes over the descriptor, and closes it on failure. */
static bool settle_descriptors(struct opened_file *opened, int descriptor, const char *name,
                               int64_t last_ns, struct error *error) {
    opened->live = (struct etch_file){.descriptor = -1, .is_live = true};
    opened->file.descriptor = descriptor;
    if (live_file_is_held(descriptor)) {
        opened->live.descriptor = descriptor;
        opened->file.descriptor =
            live_file_copy(descriptor, name, last_ns, &opened->left_in_place, error);
    }
    if (opened->file.descriptor < 0) {
        close(descriptor);
        return false;
    }
    struct stat status = {0};
    fstat(opened->file.descriptor, &status);
    opened->file.size_bytes = (uint64_t)status.st_size;
    opened->file.name = opened->live.name = memory_copy_text(name);
    return true;
}

static struct opened_file *open_anew(struct input *input, struct reader_cache *cache,
                                     struct error *error) {
    const char *name = input_name(input);
    int descriptor = input_seekable(input, error);
    if (descriptor < 0) {
        return NULL;
    }
    descriptor = fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
    if (descriptor < 0) {
        error_set(error, "%s: %s", name, strerror(errno));
        return NULL;
    }
    struct opened_file *opened = memory_allocate(1, sizeof *opened);
    if (!settle_descriptors(opened, descriptor, name, cache ? cache->last_ns : UNKNOWN, error)) {
        VECTOR_FREE(&opened->left_in_place);
        memory_free(opened);
        return NULL;
    }
    /* Damage must be met again by the pass whose warnings are shown. */
    if (cache && !input_damage(input) && !input_is_member(input) &&
        (opened->live.descriptor >= 0 || opened->file.size_bytes >= LEAST_CACHED_BYTES)) {
        add_cached(cache, opened);
    }
    return opened;
}

struct opened_file *opened_file_open(struct input *input, struct builder *builder,
                                     struct error *error) {
    struct reader_cache *cache = builder_reader_cache(builder);
    struct opened_file *opened = find_cached(cache, input_name(input));
    opened = opened ? opened : open_anew(input, cache, error);
    if (opened) {
        opened->file.warnings = opened->live.warnings = builder_warnings(builder);
    }
    return opened;
}

static void lend_index(const struct opened_file *opened, stream_vector *streams) {
    for (size_t i = 0; i < opened->index.count; i++) {
        VECTOR_PUSH(streams, opened->index.items[i]);
        VECTOR_LAST(streams)->is_borrowed = true;
    }
}

bool opened_file_list_kept_streams(const struct input *input, struct builder *builder,
                                   stream_vector *streams) {
    const struct opened_file *opened =
        find_cached(builder_reader_cache(builder), input_name(input));
    if (opened) {
        lend_index(opened, streams);
    }
    return streams->count > 0;
}

static uint64_t count_warnings(const struct warnings *warnings) {
    uint64_t count = 0;
    for (size_t i = 0; i < warnings->list.count; i++) {
        count += warnings->list.items[i].count;
    }
    return count;
}

void opened_file_list_streams(struct opened_file *opened, stream_vector *streams) {
    if (opened->index.count > 0) {
        lend_index(opened, streams);
        return;
    }
    uint64_t warning_count = count_warnings(opened->file.warnings);
    streams_index(&opened->file, streams);
    if (opened->live.descriptor >= 0 && streams->count > 0) {
        streams->items[0].is_live = true;
        stream_add_chunks(&streams->items[0], &opened->live, &opened->left_in_place);
    }
    if (opened->is_cached && count_warnings(opened->file.warnings) == warning_count) {
        opened->index = *streams;
        *streams = (stream_vector){0};
        lend_index(opened, streams);
    }
}

void opened_file_close(struct opened_file *opened) {
    if (!opened->is_cached) {
        opened_file_free(opened);
    }
}
