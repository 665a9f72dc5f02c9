/* Descriptors, and room in files. Those that can fail return -errno. */
#ifndef ETCH_RECORD_OS_FILE_H
#define ETCH_RECORD_OS_FILE_H

#include "record/os/internal.h"

#include <sys/types.h>

/* A descriptor of ours, which the host may close and use again for something else. */
struct descriptor {
    int number; /* -1 for none */
    dev_t device;
    ino_t inode;
};

/* Takes over `number`, and moves it up out of the way of the host's next opens. */
INTERNAL struct descriptor descriptor_keep(int number);
INTERNAL bool descriptor_is_ours(const struct descriptor *descriptor);
INTERNAL void descriptor_close(struct descriptor *descriptor);

INTERNAL int file_open(const char *path, int flags);
INTERNAL void file_close(int descriptor);
INTERNAL int file_write_at(int descriptor, const void *bytes, size_t length, uint64_t offset);
/* Gives zeroes for what cannot be read. */
INTERNAL void file_read_at(int descriptor, void *bytes, size_t length, uint64_t offset);
/* Makes the file reach `end`, with disk space behind it from `start`. It never shrinks a file or
 * changes its content, so threads may race. */
INTERNAL int file_reserve(int descriptor, uint64_t start, uint64_t end);
/* RLIMIT_FSIZE: writing past it raises SIGXFSZ, which would kill the host. */
INTERNAL uint64_t file_size_limit(void);

enum file_system {
    FILE_SYSTEM_MEMORY,
    FILE_SYSTEM_IN_PLACE, /* space that is reserved once covers every later write */
    FILE_SYSTEM_OTHER,    /* a write to any page may need space, and without it raises SIGBUS */
};

/* For a new, empty file. Where it can, it turns copy-on-write off for it. */
INTERNAL enum file_system file_prepare(int descriptor);
/* UINT64_MAX if the file system does not say. */
INTERNAL uint64_t file_system_free_bytes(int descriptor);

#endif
