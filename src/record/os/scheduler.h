/* What the kernel will tell a process about its own threads, with no privilege. */
#ifndef ETCH_RECORD_OS_SCHEDULER_H
#define ETCH_RECORD_OS_SCHEDULER_H

#include "format/notes.h"
#include "record/os/internal.h"

/* Fills in this thread's faults and switches. */
INTERNAL void scheduler_read_counts(struct usage_record *usage);
/* How long this thread has been runnable but not running. False if /proc does not say. */
INTERNAL bool scheduler_read_cpu_wait(uint64_t *wait_ns);
/* How many times the process's cgroup has been throttled; 0 if it cannot be. */
INTERNAL uint64_t scheduler_throttled_count(void);
/* How much of all that is to be had just now. */
INTERNAL enum file_context scheduler_context(void);

/* What a thread is blocked in. */
struct blocking_call {
    uint64_t cpu_ns;         /* the thread's clock, which tells one stay in a call from the next */
    enum wait_reason reason; /* WAIT_NONE if it is runnable */
    int32_t number;          /* of a call that has no name here; or -1 */
    uint32_t holder_tid;     /* of a lock; or 0 */
    char name[16];
    char target[200]; /* a file's path, or a socket's address; or empty */
};

/* False if /proc does not say. */
INTERNAL bool scheduler_read_call(uint32_t tid, struct blocking_call *call);

#endif
