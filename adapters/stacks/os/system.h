/* What the sampler asks of Linux.
 *
 * Everything here is safe in a signal handler. It makes system calls directly, since libc's
 * wrappers are cancellation points, and other preloaded libraries may have replaced them. */
#ifndef ETCH_STACKS_OS_SYSTEM_H
#define ETCH_STACKS_OS_SYSTEM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>
#include <time.h>

/* A thread's three CPU clocks. The first two advance only at the kernel's tick. */
enum cpu_clock {
    CPU_CLOCK_TICKS = 0,
    CPU_CLOCK_USER_TICKS = 1,
    CPU_CLOCK_EXACT = 2,
};

/* `tid` 0 is the caller. */
clockid_t system_thread_clock(pid_t tid, enum cpu_clock clock);
/* -1 if there is no such clock, as for a thread that has ended. */
int64_t system_time_ns(clockid_t clock);
/* Under a second. */
void system_sleep_ns(long ns);
pid_t system_tid(void);

/* Zeroed pages that take no memory until they are touched; or NULL. */
void *system_map(size_t bytes);
/* Copies this process's memory, and stops where a plain copy would fault. Returns how much. */
size_t system_read_memory(uintptr_t address, void *copy, size_t bytes);
/* The first line of a file, without its newline. False if it cannot be read. */
bool system_read_line(const char *path, char *line, size_t capacity);
/* The same for /proc/self/task/TID/NAME. Not for signal handlers. */
bool system_read_thread_file(pid_t tid, const char *name, char *line, size_t capacity);

#endif
