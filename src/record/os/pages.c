#include "record/os/pages.h"

#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

/* From the kernel's headers, which musl does not bring and older ones lack. */
enum {
    LINUX_MADV_POPULATE_WRITE = 23
};

static RARE void *map_pages(void *address, size_t bytes, long flags, long descriptor) {
    long pages =
        syscall(SYS_mmap, address, bytes, (long)(PROT_READ | PROT_WRITE), flags, descriptor, 0L);
    return pages == -1 ? NULL : (void *)pages;
}

RARE void *pages_allocate(size_t bytes) {
#ifdef ETCH_SANITIZED
    /* A sanitizer must hear that the addresses start a new life. */
    void *pages = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return pages == MAP_FAILED ? NULL : pages;
#else
    return map_pages(NULL, bytes, MAP_PRIVATE | MAP_ANONYMOUS, -1);
#endif
}

RARE void *pages_allocate_once(void **place, size_t bytes) {
    void *pages = LOAD(place);
    void *fresh = pages ? NULL : pages_allocate(bytes);
    if (fresh && !COMPARE_SWAP(place, &pages, fresh)) {
        pages_free(fresh, bytes);
    }
    return LOAD(place);
}

RARE void pages_free(void *pages, size_t bytes) {
    if (!pages) {
        return;
    }
#ifdef ETCH_SANITIZED
    munmap(pages, bytes);
#else
    syscall(SYS_munmap, pages, bytes);
#endif
}

RARE void pages_free_deferred(struct deferred_free *deferred) {
    if (deferred && deferred->release) {
        deferred->release(deferred);
    }
    pages_free(deferred, deferred ? deferred->bytes : 0);
}

RARE void *pages_map(int descriptor, size_t bytes) {
    void *pages =
        map_pages(NULL, bytes, MAP_SHARED | (descriptor < 0 ? MAP_ANONYMOUS : 0), descriptor);
    if (pages && descriptor >= 0) {
        /* The file outlives a crash, and a core dump would read all that is mapped. */
        syscall(SYS_madvise, pages, bytes, (long)MADV_DONTDUMP);
    }
    return pages;
}

RARE void pages_disconnect(void *pages, size_t bytes) {
    map_pages(pages, bytes, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED | MAP_NORESERVE, -1);
}

static RARE int advise(void *pages, size_t bytes, long advice) {
    size_t misalignment = (uintptr_t)pages % (size_t)getpagesize();
    return result_of(
        syscall(SYS_madvise, (char *)pages - misalignment, bytes + misalignment, advice));
}

int pages_populate(void *pages, size_t bytes) {
    return advise(pages, bytes, LINUX_MADV_POPULATE_WRITE);
}

/* Adding 0 to a word is a write that is safe. */
RARE RACES_BY_DESIGN void pages_fault_in(void *pages, size_t bytes) {
    if (pages_populate(pages, bytes) == -EINVAL) {
        for (size_t offset = 0; offset < bytes; offset += (size_t)getpagesize()) {
            __atomic_fetch_add((volatile uint64_t *)((char *)pages + offset), 0, __ATOMIC_RELAXED);
        }
    }
}

void pages_release(void *pages, size_t bytes) {
    advise(pages, bytes, MADV_DONTNEED);
}

RARE bool pages_peek(uintptr_t address, void *bytes, size_t length) {
    struct iovec to = {bytes, length};
    struct iovec from = {(void *)address, length};
    return syscall(SYS_process_vm_readv, syscall(SYS_gettid), &to, 1L, &from, 1L, 0L) ==
           (long)length;
}

RARE uint64_t pages_address_limit(void) {
    struct rlimit limit;
    return getrlimit(RLIMIT_AS, &limit) == 0 ? limit.rlim_cur : UINT64_MAX;
}
