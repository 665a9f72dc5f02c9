/* Memory straight from the kernel.
 *
 * The files of this folder call the kernel directly: libc's wrappers are cancellation points, and a
 * host may have replaced them with ones that allocate or trace. All are async-signal-safe. */
#ifndef ETCH_RECORD_OS_PAGES_H
#define ETCH_RECORD_OS_PAGES_H

#include "record/os/internal.h"

#include <errno.h>

/* Turns what syscall() returned into a result or -errno. */
static inline int result_of(long value) {
    return value < 0 ? -errno : (int)value;
}

/* Zeroed pages, or NULL. */
INTERNAL void *pages_allocate(size_t bytes);
/* The pages at `*place`, allocated by whoever asks first; or NULL. Large tables go here and not in
 * static data, which a host's conservative collector would scan, and size its heap by. */
INTERNAL void *pages_allocate_once(void **place, size_t bytes);
/* Does nothing for NULL. */
INTERNAL void pages_free(void *pages, size_t bytes);
/* A shared mapping of a file, or of memory for a descriptor of -1. NULL on failure. */
INTERNAL void *pages_map(int descriptor, size_t bytes);
/* Puts private zeroes in the place of a mapping, so that late writes go nowhere. */
INTERNAL void pages_disconnect(void *pages, size_t bytes);
/* Gives each page its place in the file, as a write would, but fails where that would raise SIGBUS.
 * -EINVAL before Linux 5.14. */
INTERNAL int pages_populate(void *pages, size_t bytes);
/* The same on any kernel, for pages whose space is reserved. */
INTERNAL void pages_fault_in(void *pages, size_t bytes);
/* Takes pages of a shared mapping out of the resident set. Their content stays. */
INTERNAL void pages_release(void *pages, size_t bytes);
/* Copies from an address that may be bad. */
INTERNAL bool pages_peek(uintptr_t address, void *bytes, size_t length);
/* RLIMIT_AS, or UINT64_MAX. */
INTERNAL uint64_t pages_address_limit(void);

/* The first member of what came from pages_allocate(), and is freed once no writer can be using it:
 * see state/epoch.h. */
struct deferred_free {
    size_t bytes;
    void (*release)(struct deferred_free *deferred); /* optional; called first */
    struct deferred_free *next;
    uint64_t epoch;
};

/* Frees it now. Does nothing for NULL. */
INTERNAL void pages_free_deferred(struct deferred_free *deferred);

#endif
