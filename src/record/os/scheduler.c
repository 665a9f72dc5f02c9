#include "record/os/scheduler.h"

#include "format/files/process.h"
#include "record/os/pages.h"
#include "record/os/thread.h"

#include <arpa/inet.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <time.h>

RARE void scheduler_read_counts(struct usage_record *usage) {
    struct rusage counts = {0};
    syscall(SYS_getrusage, (long)RUSAGE_THREAD, &counts);
    usage->page_faults = (uint32_t)(counts.ru_minflt + counts.ru_majflt);
    usage->sleeps = (uint16_t)counts.ru_nvcsw;
    usage->preemptions = (uint16_t)counts.ru_nivcsw;
}

RARE bool scheduler_read_cpu_wait(uint64_t *wait_ns) {
    /* Time on a CPU, time waiting for one, and the number of turns. A kernel that does not keep
     * them says 0 for all. */
    char text[80];
    read_small_file("/proc/thread-self/schedstat", text, sizeof text);
    *wait_ns = strtoull(skip_fields(text, 1), NULL, 10);
    return *skip_fields(text, 2) > '0';
}

static RARE uint64_t read_throttled_count(const char *mount, const char *group) {
    static const char key[] = "nr_throttled ";
    char text[512];
    snprintf(text, sizeof text, "%s%.*s/cpu.stat", mount, (int)strcspn(group, "\n"), group);
    const char *line = read_small_file(text, text, sizeof text) > 0 ? strstr(text, key) : NULL;
    return line ? strtoull(line + strlen(key), NULL, 10) : 0;
}

RARE uint64_t scheduler_throttled_count(void) {
    /* How /proc/self/cgroup starts the group's line, and where that hierarchy is mounted. */
    static const struct {
        char marker[16];
        char mount[20];
    } hierarchies[] = {
        {":cpu,cpuacct:", "/sys/fs/cgroup/cpu"},
        {":cpu:", "/sys/fs/cgroup/cpu"},
        {"0::", "/sys/fs/cgroup"},
    };
    char groups[2048];
    read_small_file("/proc/self/cgroup", groups, sizeof groups);
    for (size_t i = 0; i < sizeof hierarchies / sizeof *hierarchies; i++) {
        char *group = strstr(groups, hierarchies[i].marker);
        if (!group) {
            continue;
        }
        /* The quota may be set on any group above, and a container sees its own as the root. */
        uint64_t count = 0;
        group += strlen(hierarchies[i].marker);
        for (char *end = group + strcspn(group, "\n"); end; end = strrchr(group, '/')) {
            *end = '\0';
            count += read_throttled_count(hierarchies[i].mount, group);
        }
        return count;
    }
    return 0;
}

RARE enum file_context scheduler_context(void) {
    uint64_t wait_ns;
    char text[8];
    if (!scheduler_read_cpu_wait(&wait_ns)) {
        return FILE_CONTEXT_CPU_ONLY;
    }
    return thread_read_file(thread_id(), "syscall", text, sizeof text) < 0 ? FILE_CONTEXT_NO_CALLS
                                                                           : FILE_CONTEXT_FULL;
}

struct known_call {
    uint16_t number;
    uint8_t reason;
    bool takes_descriptor; /* as its first argument */
    char name[16];
};

#define ON_DESCRIPTOR(name) \
    { SYS_##name, WAIT_IO, true, #name }
#define CALL(name, reason) \
    { SYS_##name, reason, false, #name }

static const struct known_call known_calls[] = {
    ON_DESCRIPTOR(read),
    ON_DESCRIPTOR(write),
    ON_DESCRIPTOR(pread64),
    ON_DESCRIPTOR(pwrite64),
    ON_DESCRIPTOR(readv),
    ON_DESCRIPTOR(writev),
    ON_DESCRIPTOR(preadv),
    ON_DESCRIPTOR(pwritev),
    ON_DESCRIPTOR(fsync),
    ON_DESCRIPTOR(fdatasync),
    ON_DESCRIPTOR(sync_file_range),
    ON_DESCRIPTOR(syncfs),
    ON_DESCRIPTOR(fallocate),
    ON_DESCRIPTOR(ftruncate),
    ON_DESCRIPTOR(sendfile),
    ON_DESCRIPTOR(splice),
    ON_DESCRIPTOR(getdents64),
    ON_DESCRIPTOR(ioctl),
    ON_DESCRIPTOR(accept),
    ON_DESCRIPTOR(accept4),
    ON_DESCRIPTOR(connect),
    ON_DESCRIPTOR(recvfrom),
    ON_DESCRIPTOR(recvmsg),
    ON_DESCRIPTOR(recvmmsg),
    ON_DESCRIPTOR(sendto),
    ON_DESCRIPTOR(sendmsg),
    ON_DESCRIPTOR(sendmmsg),
    {SYS_flock, WAIT_LOCK, true, "flock"},
    {SYS_fcntl, WAIT_LOCK, true, "fcntl"},
    CALL(openat, WAIT_IO),
    CALL(close, WAIT_IO),
    CALL(unlinkat, WAIT_IO),
    CALL(msync, WAIT_IO),
    CALL(sync, WAIT_IO),
    CALL(io_getevents, WAIT_IO),
    CALL(ppoll, WAIT_IO),
    CALL(pselect6, WAIT_IO),
    CALL(epoll_pwait, WAIT_IO),
    CALL(nanosleep, WAIT_SLEEP),
    CALL(clock_nanosleep, WAIT_SLEEP),
    CALL(rt_sigsuspend, WAIT_SLEEP),
    CALL(rt_sigtimedwait, WAIT_SLEEP),
    CALL(futex, WAIT_BLOCKED),
    CALL(wait4, WAIT_BLOCKED),
    CALL(waitid, WAIT_BLOCKED),
    CALL(clone, WAIT_BLOCKED),
    CALL(mmap, WAIT_BLOCKED),
    CALL(munmap, WAIT_BLOCKED),
#ifdef SYS_io_uring_enter
    CALL(io_uring_enter, WAIT_IO),
#endif
#ifdef SYS_clone3
    CALL(clone3, WAIT_BLOCKED),
#endif
#ifdef SYS_poll /* newer architectures lack these */
    CALL(poll, WAIT_IO),
    CALL(select, WAIT_IO),
    CALL(epoll_wait, WAIT_IO),
    CALL(rename, WAIT_IO),
    CALL(unlink, WAIT_IO),
    CALL(pause, WAIT_SLEEP),
    CALL(vfork, WAIT_BLOCKED),
#endif
};

static bool describe_socket(int descriptor, struct blocking_call *call) {
    union {
        struct sockaddr any;
        struct sockaddr_in v4;
        struct sockaddr_in6 v6;
        struct sockaddr_un local;
        char terminated[sizeof(struct sockaddr_un) + 1];
    } address = {0};
    socklen_t length = sizeof address.local;
    if (getpeername(descriptor, &address.any, &length) != 0 &&
        getsockname(descriptor, &address.any, &length) != 0) {
        return false;
    }
    char host[INET6_ADDRSTRLEN];
    bool is_v6 = address.any.sa_family == AF_INET6;
    const void *number = is_v6 ? (const void *)&address.v6.sin6_addr : &address.v4.sin_addr;
    if (inet_ntop(address.any.sa_family, number, host, sizeof host)) {
        snprintf(call->target, sizeof call->target, is_v6 ? "[%s]:%d" : "%s:%d", host,
                 ntohs(address.v4.sin_port));
    } else if (address.any.sa_family == AF_UNIX) {
        snprintf(call->target, sizeof call->target, "%s", address.local.sun_path);
    }
    return call->target[0];
}

static void describe_descriptor(int descriptor, struct blocking_call *call) {
    char path[40];
    snprintf(path, sizeof path, "/proc/thread-self/fd/%d", descriptor);
    if (!describe_socket(descriptor, call)) {
        (void)!readlink(path, call->target, sizeof call->target - 1);
    }
}

enum {
    FUTEX_TID_BITS = 0x3fffffff,
    FUTEX_WAITERS_SHIFT = 31,
};

#ifdef __GLIBC__
/* glibc keeps the holder's tid beside the word that a thread waits on. */
static uint32_t libc_lock_holder(const uint32_t *words, uint32_t expected, bool *is_mutex) {
    enum {
        CONTENDED_MUTEX = 2,
        WRITE_LOCKED_RWLOCK = 3,
    };
    *is_mutex = expected == CONTENDED_MUTEX;
    if (expected == WRITE_LOCKED_RWLOCK) {
        bool has_writer = words[4] && words[4] <= FUTEX_TID_BITS && thread_exists(words[4]);
        return has_writer ? words[4] : words[3];
    }
    bool is_robust = expected >> FUTEX_WAITERS_SHIFT;
    return is_robust ? words[0] & FUTEX_TID_BITS : *is_mutex ? words[2] : 0;
}
#else
/* musl has EBUSY in the word of a plain mutex, and the holder's tid in that of any other. */
static uint32_t libc_lock_holder(const uint32_t *words, uint32_t expected, bool *is_mutex) {
    bool has_waiters = expected >> FUTEX_WAITERS_SHIFT;
    *is_mutex = has_waiters && (expected & FUTEX_TID_BITS) == EBUSY;
    return has_waiters && !*is_mutex ? words[0] & FUTEX_TID_BITS : 0;
}
#endif

/* A futex that is no lock may have anything where a holder would be, so that counts only if it is
 * one of this process's threads. */
static void describe_futex(const uint64_t *arguments, struct blocking_call *call) {
    enum {
        FUTEX_OPERATION_MASK = 127,
        WAIT = 0,
        LOCK_PI = 6,
        LOCK_PI2 = 13,
    };
    uint64_t operation = arguments[1] & FUTEX_OPERATION_MASK;
    bool inherits_priority = operation == LOCK_PI || operation == LOCK_PI2;
    uint32_t words[5] = {0};
    pages_peek(arguments[0], words, sizeof words);
    bool is_mutex = false;
    uint32_t holder = inherits_priority
                          ? words[0] & FUTEX_TID_BITS
                          : libc_lock_holder(words, (uint32_t)arguments[2], &is_mutex);
    if (holder && holder <= FUTEX_TID_BITS && thread_exists(holder)) {
        call->holder_tid = holder;
    }
    if (call->holder_tid || inherits_priority || (operation == WAIT && is_mutex)) {
        call->reason = WAIT_LOCK;
    }
}

static void describe_call(const uint64_t *arguments, struct blocking_call *call) {
    for (size_t i = 0; i < sizeof known_calls / sizeof *known_calls; i++) {
        const struct known_call *known = &known_calls[i];
        if (known->number != call->number) {
            continue;
        }
        memcpy(call->name, known->name, sizeof call->name);
        call->reason = known->reason;
        call->number = -1;
        if (known->takes_descriptor) {
            describe_descriptor((int)arguments[0], call);
        } else if (known->number == SYS_futex) {
            describe_futex(arguments, call);
        }
    }
}

/* A process that has changed its user may not read its threads' calls. It may still read the name
 * of the kernel function that each one sleeps in, which tells the commonest apart. */
static bool read_wait_channel(uint32_t tid, struct blocking_call *call) {
    static const struct {
        char part[12];
        uint8_t reason;
        char name[11];
    } channels[] = {
        {"futex", WAIT_BLOCKED, "futex"}, {"nanosleep", WAIT_SLEEP, "nanosleep"},
        {"poll", WAIT_IO, "poll"},        {"pipe_read", WAIT_IO, "read"},
        {"pipe_write", WAIT_IO, "write"}, {"sk_wait", WAIT_IO, ""},
        {"unix_", WAIT_IO, ""},           {"wait_woken", WAIT_IO, ""},
        {"folio_wait", WAIT_IO, ""},      {"jbd2", WAIT_IO, ""},
        {"bio_wait", WAIT_IO, ""},        {"xlog_wait", WAIT_IO, ""},
    };
    char function[64];
    if (thread_read_file(tid, "wchan", function, sizeof function) < 0) {
        return false;
    }
    for (size_t i = 0; i < sizeof channels / sizeof *channels; i++) {
        if (strstr(function, channels[i].part)) {
            call->reason = channels[i].reason;
            memcpy(call->name, channels[i].name, sizeof channels[i].name);
        }
    }
    return true;
}

static uint64_t read_cpu_clock(uint32_t tid) {
    enum {
        THREAD_SCHEDULER_CLOCK = 6 /* below the inverted tid, as the kernel numbers such clocks */
    };
    struct timespec time = {0};
    clock_gettime((clockid_t)(~tid << 3 | THREAD_SCHEDULER_CLOCK), &time);
    return (uint64_t)time.tv_sec * SECOND_NS + (uint64_t)time.tv_nsec;
}

RARE bool scheduler_read_call(uint32_t tid, struct blocking_call *call) {
    memset(call, 0, sizeof *call);
    call->number = -1;
    call->cpu_ns = read_cpu_clock(tid);
    /* "running"; or the call's number and its arguments; or -1 outside any call. */
    char text[200];
    if (thread_read_file(tid, "syscall", text, sizeof text) <= 0) {
        return read_wait_channel(tid, call);
    }
    if (text[0] == 'r') {
        return true;
    }
    char *next;
    call->reason = WAIT_BLOCKED;
    call->number = (int32_t)strtol(text, &next, 10);
    uint64_t arguments[3];
    for (size_t i = 0; i < 3; i++) {
        arguments[i] = strtoull(next, &next, 16);
    }
    if (call->number < 0) {
        call->reason = WAIT_IO;
        strcpy(call->name, "page fault");
    }
    describe_call(arguments, call);
    return true;
}
