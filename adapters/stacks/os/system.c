#include "os/system.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

/* The kernel's encoding, which pthread_getcpuclockid() uses for the exact clock. */
clockid_t system_thread_clock(pid_t tid, enum cpu_clock clock) {
    const unsigned per_thread = 4;
    return (clockid_t)(~(unsigned)tid << 3 | per_thread | clock);
}

int64_t system_time_ns(clockid_t clock) {
    struct timespec time;
    return clock_gettime(clock, &time) == 0 ? time.tv_sec * 1000000000 + time.tv_nsec : -1;
}

void system_sleep_ns(long ns) {
    syscall(SYS_nanosleep, &(struct timespec){.tv_nsec = ns}, NULL);
}

pid_t system_tid(void) {
    return (pid_t)syscall(SYS_gettid);
}

void *system_map(size_t bytes) {
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK;
    void *pages = mmap(NULL, bytes, PROT_READ | PROT_WRITE, flags, -1, 0);
    return pages == MAP_FAILED ? NULL : pages;
}

static size_t read_file(const char *path, uint64_t offset, void *copy, size_t bytes) {
    long descriptor = syscall(SYS_openat, (long)AT_FDCWD, path, (long)(O_RDONLY | O_CLOEXEC));
    if (descriptor < 0) {
        return 0;
    }
    long length = syscall(SYS_pread64, descriptor, copy, bytes, offset);
    syscall(SYS_close, descriptor);
    return length < 0 ? 0 : (size_t)length;
}

size_t system_read_memory(uintptr_t address, void *copy, size_t bytes) {
    struct iovec to = {copy, bytes};
    struct iovec from = {(void *)address, bytes};
    /* By tid, since the main thread may have ended. */
    long length = syscall(SYS_process_vm_readv, (long)system_tid(), &to, 1L, &from, 1L, 0L);
    if (length < 0 && errno != EFAULT) { /* some containers refuse the call */
        return read_file("/proc/thread-self/mem", address, copy, bytes);
    }
    return length < 0 ? 0 : (size_t)length;
}

bool system_read_line(const char *path, char *line, size_t capacity) {
    size_t length = read_file(path, 0, line, capacity - 1);
    if (length == 0) {
        return false;
    }
    line[length] = '\0';
    line[strcspn(line, "\n")] = '\0';
    return true;
}

bool system_read_thread_file(pid_t tid, const char *name, char *line, size_t capacity) {
    char path[64];
    snprintf(path, sizeof path, "/proc/self/task/%d/%s", (int)tid, name);
    return system_read_line(path, line, capacity);
}
