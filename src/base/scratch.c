/* Disk space is reserved before it is mapped, since a write to a mapping cannot report a full disk
 * except by SIGBUS. */
#include "base/scratch.h"

#include "base/temporary.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    MOST_BLOCKS = 4096,
    LEAST_PAGE_BYTES = 4096
};

struct mapping {
    void *start;
    size_t bytes;
    int descriptor;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* guards the two below */
static struct mapping mappings[MOST_BLOCKS];
static size_t mapping_count;

static struct mapping *find_mapping(const void *block) {
    for (size_t i = 0; i < mapping_count; i++) {
        if (mappings[i].start == block) {
            return &mappings[i];
        }
    }
    return NULL;
}

static bool refuse(size_t bytes, int cause, struct error *error) {
    return error_set(error,
                     "%s: cannot make a scratch file of %zu MiB: %s; set TMPDIR to another folder",
                     temporary_folder(), bytes >> 20, strerror(cause));
}

/* Makes the file and its mapping `bytes` long. */
static bool resize_mapping(struct mapping *mapping, size_t bytes, struct error *error) {
    int cause = 0;
    if (bytes > mapping->bytes) {
        cause = posix_fallocate(mapping->descriptor, (off_t)mapping->bytes,
                                (off_t)(bytes - mapping->bytes));
    }
    if (cause == 0) {
        void *start = mapping->start ? mremap(mapping->start, mapping->bytes, bytes, MREMAP_MAYMOVE)
                                     : mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED,
                                            mapping->descriptor, 0);
        if (start == MAP_FAILED) {
            cause = errno;
        } else {
            mapping->start = start;
            mapping->bytes = bytes;
            madvise(start, bytes, MADV_HUGEPAGE); /* fewer faults, where the file system can */
        }
    }
    /* This gives back what a shrink has freed, or what a failed reservation took. */
    if (ftruncate(mapping->descriptor, (off_t)mapping->bytes) != 0 && !mapping->start) {
        cause = errno;
    }
    return cause == 0 || refuse(bytes, cause, error);
}

static void *add_mapping(size_t bytes, struct error *error) {
    if (mapping_count == MOST_BLOCKS) {
        refuse(bytes, EMFILE, error);
        return NULL;
    }
    struct mapping mapping = {.descriptor = temporary_open(error)};
    if (mapping.descriptor < 0) {
        return NULL;
    }
    if (!resize_mapping(&mapping, bytes, error)) {
        close(mapping.descriptor);
        return NULL;
    }
    mappings[mapping_count++] = mapping;
    return mapping.start;
}

void *scratch_allocate(size_t bytes, struct error *error) {
    pthread_mutex_lock(&lock);
    void *block = add_mapping(bytes, error);
    pthread_mutex_unlock(&lock);
    return block;
}

void *scratch_resize(void *block, size_t bytes, struct error *error) {
    pthread_mutex_lock(&lock);
    struct mapping *mapping = find_mapping(block);
    void *resized = mapping && resize_mapping(mapping, bytes, error) ? mapping->start : NULL;
    pthread_mutex_unlock(&lock);
    return resized;
}

void scratch_free(void *block) {
    pthread_mutex_lock(&lock);
    struct mapping *mapping = find_mapping(block);
    if (mapping) {
        munmap(mapping->start, mapping->bytes);
        close(mapping->descriptor);
        *mapping = mappings[--mapping_count];
    }
    pthread_mutex_unlock(&lock);
}

size_t scratch_bytes(const void *block) {
    if (!block || (uintptr_t)block % LEAST_PAGE_BYTES != 0) {
        return 0;
    }
    pthread_mutex_lock(&lock);
    const struct mapping *mapping = find_mapping(block);
    size_t bytes = mapping ? mapping->bytes : 0;
    pthread_mutex_unlock(&lock);
    return bytes;
}
