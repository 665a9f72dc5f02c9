/* What this process may use of the machine, and its clock. */
#ifndef ETCH_BASE_MACHINE_H
#define ETCH_BASE_MACHINE_H

#include <stddef.h>
#include <stdint.h>

struct process_limit {
    size_t bytes;     /* SIZE_MAX if there is none */
    const char *name; /* as a shell sets it */
};

/* What the machine has, or the cgroup if that is less. */
size_t machine_memory_bytes(void);
/* The lower of the limits on data and on address space. */
struct process_limit machine_process_limit(void);
size_t machine_core_count(void);
int64_t machine_monotonic_ns(void);

#endif
