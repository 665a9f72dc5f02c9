/* The threads of this process, the library's own among them. */
#ifndef ETCH_RECORD_OS_THREAD_H
#define ETCH_RECORD_OS_THREAD_H

#include "record/os/internal.h"

#include <pthread.h>

/* The names of the library's threads start with this. */
#define HELPER_PREFIX "etch-"

enum {
    THREAD_NAME_BYTES = 16
};

INTERNAL uint32_t thread_id(void);
INTERNAL bool thread_exists(uint32_t tid);
INTERNAL void thread_own_name(char name[THREAD_NAME_BYTES]);
/* Reads /proc/self/task/TID/`file`. Returns the length, or -1 and leaves the text empty. */
INTERNAL long thread_read_file(uint32_t tid, const char *file, char *text, size_t capacity);
/* Calls `visit` for each of the host's threads. False if they cannot be listed. */
INTERNAL bool threads_visit(void (*visit)(uint32_t tid, const char *name, void *context),
                            void *context);
/* Makes every thread of the process pass a full memory barrier. */
INTERNAL void threads_barrier(void);
INTERNAL uint64_t system_random(void);

/* Starts a thread of the library's, which takes no signals. Returns 0 or -errno. */
INTERNAL int helper_start(pthread_t *thread, void *(*run)(void *), void *argument);
/* The first thing that such a thread calls. */
INTERNAL void helper_begin(const char *name);
/* A helper that is still starting may hold the lock of an allocator that has no fork handler, such
 * as AddressSanitizer's, and the child would wait for it for ever. So this waits for them. */
INTERNAL void helpers_prepare_for_fork(void);
/* ThreadSanitizer and qemu-user end a forked child that starts a thread. AddressSanitizer can hang
 * one, if the host had other threads at the fork. */
INTERNAL bool helper_can_start_after_fork(void);
INTERNAL void helpers_reset_after_fork(void);
/* Has every thread of the host's ended? Then helpers must end too, or the process never would. */
INTERNAL bool helper_is_orphaned(void);

/* How writers wake the housekeeper, without knowing of it. A ring that comes between reading the
 * count and waiting is not lost. */
INTERNAL uint32_t doorbell_count(void);
INTERNAL void doorbell_wait(uint32_t count, uint64_t timeout_ns);
INTERNAL void doorbell_ring(void);

#endif
