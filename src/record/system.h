/* What the library needs of Linux.
 *
 * These call the kernel directly: libc's wrappers are cancellation points, and a host may have
 * replaced them with ones that allocate or trace. They return -errno, and are async-signal-safe. */
#ifndef ETCH_RECORD_SYSTEM_H
#define ETCH_RECORD_SYSTEM_H

#include "format/layout.h"
#include "record/internal.h"

#include <sys/types.h>

/* Zeroed pages, or NULL. */
INTERNAL void *pages_allocate(size_t bytes);
/* The pages at `*place`, allocated by whoever asks first; or NULL. Large tables go here and not in
 * static data, which a host's conservative collector would scan, and size its heap by. */
INTERNAL void *pages_allocate_once(void **place, size_t bytes);
INTERNAL void pages_free(void *pages, size_t bytes);
/* A shared mapping of a file, or of memory for a descriptor of -1. NULL on failure. */
INTERNAL void *pages_map(int descriptor, size_t bytes);
/* Puts private zeroes in the place of a mapping, so that late writes go nowhere. */
INTERNAL void pages_disconnect(void *pages, size_t bytes);
INTERNAL void pages_fault_in(void *pages, size_t bytes);
/* Takes pages of a shared mapping out of the resident set. Their content stays. */
INTERNAL void pages_release(void *pages, size_t bytes);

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
/* Makes the file reach `end`, with disk space behind it from `start`. It never shrinks a file or
 * changes its content, so threads may race. */
INTERNAL int file_reserve(int descriptor, uint64_t start, uint64_t end);
/* RLIMIT_FSIZE: writing past it raises SIGXFSZ, which would kill the host. */
INTERNAL uint64_t file_size_limit(void);
INTERNAL bool file_is_in_memory(int descriptor);

INTERNAL void futex_wait(uint32_t *word, uint32_t expected, uint64_t timeout_ns);
INTERNAL void futex_wake(uint32_t *word);
/* Makes every thread of the process pass a full memory barrier. */
INTERNAL void system_barrier(void);

/* The page faults that this thread has taken. */
INTERNAL uint64_t system_fault_count(void);
INTERNAL uint32_t system_thread_id(void);
INTERNAL bool system_thread_exists(uint32_t tid);
INTERNAL void system_thread_name(char name[16]);
INTERNAL uint64_t system_random(void);
INTERNAL bool system_trusts_clock_source(const char *source);
/* Fills in the boot id, and the process's pid, instance and name. */
INTERNAL void system_describe_process(struct file_header *header);

/* Has the main thread left by pthread_exit, and do only threads of this name remain?
 * This one may allocate. */
INTERNAL bool system_has_only_threads_named(const char *name);

#endif
