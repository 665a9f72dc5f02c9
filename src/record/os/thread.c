#include "record/os/thread.h"

#include "format/files/process.h"
#include "record/os/pages.h"

#include <signal.h>
#include <sys/prctl.h>
#include <time.h>

/* From the kernel's headers, which musl does not bring and older ones lack. */
enum {
    LINUX_FUTEX_WAIT_PRIVATE = 128,
    LINUX_FUTEX_WAKE_PRIVATE = 129,
    LINUX_MEMBARRIER_EXPEDITED = 8,
    LINUX_MEMBARRIER_REGISTER = 16,
    LINUX_GRND_NONBLOCK = 1,
};

enum {
    /* Enough to run the host's exit handlers, as the process's last thread does. glibc gives a
     * cached stack only to a thread that asks for at least a quarter of it. */
    HELPER_STACK_BYTES = 1 << 20,
    HELPER_START_PATIENCE_MS = 1000,
};

/* NOLINTBEGIN(bugprone-reserved-identifier): they are the sanitizers'. */
extern void __asan_init(void) __attribute__((weak));
extern void __tsan_init(void) __attribute__((weak));
/* NOLINTEND(bugprone-reserved-identifier) */

static uint32_t doorbell;
static uint32_t starting_helpers;
/* It stays set, since a lock that a child inherits is held for good. */
static bool may_inherit_held_lock;

RARE uint32_t thread_id(void) {
    return (uint32_t)syscall(SYS_gettid);
}

RARE bool thread_exists(uint32_t tid) {
    return result_of(syscall(SYS_tgkill, (long)getpid(), (long)tid, 0L)) != -ESRCH;
}

RARE void thread_own_name(char name[THREAD_NAME_BYTES]) {
    name[0] = '\0';
    syscall(SYS_prctl, (long)PR_GET_NAME, name);
}

RARE long thread_read_file(uint32_t tid, const char *file, char *text, size_t capacity) {
    char path[64];
    snprintf(path, sizeof path, "/proc/self/task/%u/%s", tid, file);
    return read_small_file(path, text, capacity);
}

RARE bool threads_visit(void (*visit)(uint32_t tid, const char *name, void *context),
                        void *context) {
    static const char prefix[] = "/proc/self/task/";
    struct trace_folder folder;
    trace_folder_open(&folder, prefix, strlen(prefix));
    bool is_listed = folder.descriptor >= 0;
    for (const char *entry; (entry = trace_folder_next(&folder));) {
        uint32_t tid = (uint32_t)strtol(entry, NULL, 10);
        char name[THREAD_NAME_BYTES + 1];
        if (tid && thread_read_file(tid, "comm", name, sizeof name) >= 0 &&
            strncmp(name, HELPER_PREFIX, strlen(HELPER_PREFIX)) != 0) {
            name[strcspn(name, "\n")] = '\0';
            visit(tid, name, context);
        }
    }
    return is_listed;
}

static RARE void futex_wait(uint32_t *word, uint32_t expected, uint64_t timeout_ns) {
    struct timespec timeout = {(time_t)(timeout_ns / SECOND_NS), (long)(timeout_ns % SECOND_NS)};
    syscall(SYS_futex, word, (long)LINUX_FUTEX_WAIT_PRIVATE, (long)expected, &timeout);
}

RARE void threads_barrier(void) {
    if (syscall(SYS_membarrier, (long)LINUX_MEMBARRIER_EXPEDITED, 0L) == 0 ||
        (syscall(SYS_membarrier, (long)LINUX_MEMBARRIER_REGISTER, 0L) == 0 &&
         syscall(SYS_membarrier, (long)LINUX_MEMBARRIER_EXPEDITED, 0L) == 0)) {
        return;
    }
    /* Where a sandbox forbids it: no processor holds a store back for this long. */
    uint32_t never_woken = 0;
    futex_wait(&never_woken, 0, MILLISECOND_NS);
}

RARE uint64_t system_random(void) {
    uint64_t value = 0;
    if (syscall(SYS_getrandom, &value, sizeof value, (long)LINUX_GRND_NONBLOCK) != sizeof value) {
        struct timespec now;
        clock_gettime(CLOCK_REALTIME, &now);
        value =
            ((uint64_t)now.tv_sec << 30 ^ (uint64_t)now.tv_nsec) + ((uint64_t)thread_id() << 40);
        value *= 0x9e3779b97f4a7c15U;
    }
    return value;
}

RARE int helper_start(pthread_t *thread, void *(*run)(void *), void *argument) {
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, HELPER_STACK_BYTES);
    FETCH_ADD(&starting_helpers, 1);
    int error = pthread_create(thread, &attributes, run, argument);
    if (error == EINVAL) { /* the host's thread-local variables do not fit */
        error = pthread_create(thread, NULL, run, argument);
    }
    if (error != 0) {
        FETCH_ADD(&starting_helpers, UINT32_MAX);
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return -error;
}

RARE void helper_begin(const char *name) {
    syscall(SYS_prctl, (long)PR_SET_NAME, name);
    FETCH_ADD(&starting_helpers, UINT32_MAX);
    syscall(SYS_futex, &starting_helpers, (long)LINUX_FUTEX_WAKE_PRIVATE, (long)INT32_MAX);
}

static RARE void count_other_thread(uint32_t tid, const char *name, void *count) {
    (void)name;
    *(size_t *)count += tid != (uint32_t)getpid();
}

RARE void helpers_prepare_for_fork(void) {
    uint32_t count;
    for (int i = 0; i < HELPER_START_PATIENCE_MS && (count = LOAD(&starting_helpers)); i++) {
        futex_wait(&starting_helpers, count, MILLISECOND_NS);
    }
    size_t other_threads = 0;
    if (__asan_init) {
        threads_visit(count_other_thread, &other_threads);
    }
    may_inherit_held_lock |= other_threads > 0;
}

/* qemu-user is known by its lack of robust futexes. */
RARE bool helper_can_start_after_fork(void) {
    void *head;
    size_t length;
    return !__tsan_init && !may_inherit_held_lock &&
           result_of(syscall(SYS_get_robust_list, 0L, &head, &length)) != -ENOSYS;
}

void helpers_reset_after_fork(void) {
    starting_helpers = 0;
}

RARE bool helper_is_orphaned(void) {
    /* This link goes when the main thread does, and looking at it takes no descriptor. */
    char text[32];
    size_t count = 0;
    return readlink("/proc/self/exe", text, sizeof text) < 0 && errno == ENOENT &&
           threads_visit(count_other_thread, &count) && count == 0;
}

uint32_t doorbell_count(void) {
    return LOAD(&doorbell);
}

void doorbell_wait(uint32_t count, uint64_t timeout_ns) {
    futex_wait(&doorbell, count, timeout_ns);
}

RARE void doorbell_ring(void) {
    FETCH_ADD(&doorbell, 1);
    syscall(SYS_futex, &doorbell, (long)LINUX_FUTEX_WAKE_PRIVATE, (long)INT32_MAX);
}
