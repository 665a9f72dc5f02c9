#include "record/system.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <time.h>
#include <unistd.h>

/* From the kernel's headers, which musl does not bring and older ones lack. */
enum {
    LINUX_FUTEX_WAIT_PRIVATE = 128,
    LINUX_FUTEX_WAKE_PRIVATE = 129,
    LINUX_MADV_POPULATE_WRITE = 23,
    LINUX_MEMBARRIER_EXPEDITED = 8,
    LINUX_MEMBARRIER_REGISTER = 16,
    LINUX_GRND_NONBLOCK = 1,
    LINUX_TMPFS_MAGIC = 0x01021994,
};

enum {
    FIRST_HIGH_DESCRIPTOR = 256
};

static int result_of(long value) {
    return value < 0 ? -errno : (int)value;
}

static void *map_pages(void *address, size_t bytes, long flags, long descriptor) {
    long pages =
        syscall(SYS_mmap, address, bytes, (long)(PROT_READ | PROT_WRITE), flags, descriptor, 0L);
    return pages == -1 ? NULL : (void *)pages;
}

void *pages_allocate(size_t bytes) {
#ifdef ETCH_SANITIZED
    /* A sanitizer must hear that the addresses start a new life. */
    void *pages = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return pages == MAP_FAILED ? NULL : pages;
#else
    return map_pages(NULL, bytes, MAP_PRIVATE | MAP_ANONYMOUS, -1);
#endif
}

void *pages_allocate_once(void **place, size_t bytes) {
    void *pages = LOAD(place);
    void *fresh = pages ? NULL : pages_allocate(bytes);
    if (fresh && !COMPARE_SWAP(place, &pages, fresh)) {
        pages_free(fresh, bytes);
    }
    return LOAD(place);
}

void pages_free(void *pages, size_t bytes) {
#ifdef ETCH_SANITIZED
    munmap(pages, bytes);
#else
    syscall(SYS_munmap, pages, bytes);
#endif
}

void *pages_map(int descriptor, size_t bytes) {
    void *pages =
        map_pages(NULL, bytes, MAP_SHARED | (descriptor < 0 ? MAP_ANONYMOUS : 0), descriptor);
    if (pages && descriptor >= 0) {
        /* The file outlives a crash, and a core dump would read all that is mapped. */
        syscall(SYS_madvise, pages, bytes, (long)MADV_DONTDUMP);
    }
    return pages;
}

void pages_disconnect(void *pages, size_t bytes) {
    map_pages(pages, bytes, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED | MAP_NORESERVE, -1);
}

static int advise(void *pages, size_t bytes, long advice) {
    size_t misalignment = (uintptr_t)pages % (size_t)getpagesize();
    return result_of(
        syscall(SYS_madvise, (char *)pages - misalignment, bytes + misalignment, advice));
}

/* Before Linux 5.14 there is no advice for it, and adding 0 to a word is a write that is safe. */
__attribute__((no_sanitize("thread"))) void pages_fault_in(void *pages, size_t bytes) {
    if (advise(pages, bytes, LINUX_MADV_POPULATE_WRITE) == -EINVAL) {
        for (size_t offset = 0; offset < bytes; offset += (size_t)getpagesize()) {
            __atomic_fetch_add((volatile uint64_t *)((char *)pages + offset), 0, __ATOMIC_RELAXED);
        }
    }
}

void pages_release(void *pages, size_t bytes) {
    advise(pages, bytes, MADV_DONTNEED);
}

struct descriptor descriptor_keep(int number) {
    int high =
        result_of(syscall(SYS_fcntl, number, (long)F_DUPFD_CLOEXEC, (long)FIRST_HIGH_DESCRIPTOR));
    if (high >= 0) {
        file_close(number);
        number = high;
    }
    struct stat status = {0};
    fstat(number, &status);
    return (struct descriptor){number, status.st_dev, status.st_ino};
}

bool descriptor_is_ours(const struct descriptor *descriptor) {
    struct stat status;
    return descriptor->number >= 0 && fstat(descriptor->number, &status) == 0 &&
           status.st_dev == descriptor->device && status.st_ino == descriptor->inode;
}

void descriptor_close(struct descriptor *descriptor) {
    if (descriptor_is_ours(descriptor)) {
        file_close(descriptor->number);
    }
    descriptor->number = -1;
}

int file_open(const char *path, int flags) {
    return result_of(syscall(SYS_openat, (long)AT_FDCWD, path, (long)(flags | O_CLOEXEC), 0600L));
}

void file_close(int descriptor) {
    syscall(SYS_close, descriptor);
}

int file_write_at(int descriptor, const void *bytes, size_t length, uint64_t offset) {
    for (size_t done = 0; done < length;) {
        int written = result_of(syscall(SYS_pwrite64, descriptor, (const char *)bytes + done,
                                        length - done, offset + done));
        if (written < 0 && written != -EINTR) {
            return written;
        }
        done += written > 0 ? (size_t)written : 0;
    }
    return 0;
}

/* For a file system without fallocate. An append lands past whatever racing threads wrote. */
static int append_zeroes(int descriptor, uint64_t end) {
    enum {
        ZEROES_BYTES = 8 * BLOCK_BYTES
    };
    static void *zeroes;
    if (!pages_allocate_once(&zeroes, ZEROES_BYTES)) {
        return -ENOMEM;
    }
    int result = result_of(syscall(SYS_fcntl, descriptor, (long)F_SETFL, (long)O_APPEND));
    struct stat status;
    while (result >= 0 && fstat(descriptor, &status) == 0 && (uint64_t)status.st_size < end) {
        size_t length = lesser(ZEROES_BYTES, end - (uint64_t)status.st_size);
        result = result_of(syscall(SYS_write, descriptor, LOAD(&zeroes), length));
    }
    return result < 0 ? result : 0;
}

int file_reserve(int descriptor, uint64_t start, uint64_t end) {
    int result = result_of(syscall(SYS_fallocate, descriptor, 0L, start, end - start));
    return result == -EOPNOTSUPP || result == -ENOSYS ? append_zeroes(descriptor, end) : result;
}

uint64_t file_size_limit(void) {
    struct rlimit limit;
    return getrlimit(RLIMIT_FSIZE, &limit) == 0 ? limit.rlim_cur : UINT64_MAX;
}

bool file_is_in_memory(int descriptor) {
    struct statfs status;
    return fstatfs(descriptor, &status) == 0 && status.f_type == LINUX_TMPFS_MAGIC;
}

void futex_wait(uint32_t *word, uint32_t expected, uint64_t timeout_ns) {
    struct timespec timeout = {(time_t)(timeout_ns / 1000000000), (long)(timeout_ns % 1000000000)};
    syscall(SYS_futex, word, (long)LINUX_FUTEX_WAIT_PRIVATE, (long)expected, &timeout);
}

void futex_wake(uint32_t *word) {
    syscall(SYS_futex, word, (long)LINUX_FUTEX_WAKE_PRIVATE, (long)INT32_MAX);
}

void system_barrier(void) {
    if (syscall(SYS_membarrier, (long)LINUX_MEMBARRIER_EXPEDITED, 0L) == 0 ||
        (syscall(SYS_membarrier, (long)LINUX_MEMBARRIER_REGISTER, 0L) == 0 &&
         syscall(SYS_membarrier, (long)LINUX_MEMBARRIER_EXPEDITED, 0L) == 0)) {
        return;
    }
    /* Where a sandbox forbids it: no processor holds a store back for this long. */
    uint32_t never_woken = 0;
    futex_wait(&never_woken, 0, 1000000);
}

uint64_t system_fault_count(void) {
    struct rusage usage = {0};
    getrusage(RUSAGE_THREAD, &usage);
    return (uint64_t)usage.ru_minflt + (uint64_t)usage.ru_majflt;
}

uint32_t system_thread_id(void) {
    return (uint32_t)syscall(SYS_gettid);
}

bool system_thread_exists(uint32_t tid) {
    return result_of(syscall(SYS_tgkill, (long)getpid(), (long)tid, 0L)) != -ESRCH;
}

void system_thread_name(char name[16]) {
    name[0] = '\0';
    syscall(SYS_prctl, (long)PR_GET_NAME, name);
}

uint64_t system_random(void) {
    uint64_t value = 0;
    if (syscall(SYS_getrandom, &value, sizeof value, (long)LINUX_GRND_NONBLOCK) != sizeof value) {
        struct timespec now;
        clock_gettime(CLOCK_REALTIME, &now);
        value = ((uint64_t)now.tv_sec << 30 ^ (uint64_t)now.tv_nsec) +
                ((uint64_t)system_thread_id() << 40);
        value *= 0x9e3779b97f4a7c15U;
    }
    return value;
}

/* Leaves the text empty if the file cannot be read. */
static void read_small_file(const char *path, char *text, size_t capacity) {
    int descriptor = file_open(path, O_RDONLY);
    long length = descriptor < 0 ? 0 : syscall(SYS_read, descriptor, text, capacity - 1);
    text[length < 0 ? 0 : length] = '\0';
    if (descriptor >= 0) {
        file_close(descriptor);
    }
}

/* The kernel takes a source that it has found unstable off this list. */
bool system_trusts_clock_source(const char *source) {
    char list[256] = " ";
    read_small_file("/sys/devices/system/clocksource/clocksource0/available_clocksource", list + 1,
                    sizeof list - 1);
    for (const char *found = list; (found = strstr(found + 1, source));) {
        if (found[-1] == ' ' && found[strlen(source)] == ' ') {
            return true;
        }
    }
    return false;
}

static void read_boot_id(uint8_t boot_id[16]) {
    char text[40];
    read_small_file("/proc/sys/kernel/random/boot_id", text, sizeof text);
    size_t digits = 0;
    for (const char *next = text; *next && digits < 32; next++) {
        if (*next != '-') {
            int value = *next <= '9' ? *next - '0' : *next - 'a' + 10;
            boot_id[digits / 2] = (uint8_t)(boot_id[digits / 2] << 4 | value);
            digits++;
        }
    }
}

void system_describe_process(struct file_header *header) {
    enum {
        FIELDS_FROM_NAME_TO_START_TIME = 20
    };
    header->pid = (uint32_t)getpid();
    read_boot_id(header->boot_id);

    char status[512];
    read_small_file("/proc/self/stat", status, sizeof status);
    const char *name = strchr(status, '(');
    const char *field = strrchr(status, ')');
    if (name && field > name) {
        memcpy(header->process_name, name + 1,
               lesser((size_t)(field - name - 1), sizeof header->process_name - 1));
    }
    for (int i = 0; field && i < FIELDS_FROM_NAME_TO_START_TIME; i++) {
        field = strchr(field + 1, ' ');
    }
    uint32_t start = field ? checksum(field + 1, strcspn(field + 1, " ")) : 0;
    struct stat namespace = {0};
    stat("/proc/self/ns/pid", &namespace);
    uint64_t machine = checksum(header->boot_id, sizeof header->boot_id) ^ namespace.st_ino;
    header->process_instance = machine << 32 | start | 1;
}

bool system_has_only_threads_named(const char *name) {
    /* This link goes when the main thread does, and looking at it takes no descriptor. */
    char text[32];
    if (readlink("/proc/self/exe", text, sizeof text) >= 0 || errno != ENOENT) {
        return false;
    }
    DIR *threads = opendir("/proc/self/task");
    if (!threads) {
        return false;
    }
    char main_thread[16];
    snprintf(main_thread, sizeof main_thread, "%d", getpid());
    bool is_alone = true;
    for (const struct dirent *thread; is_alone && (thread = readdir(threads));) {
        if (thread->d_name[0] != '.' && strcmp(thread->d_name, main_thread) != 0) {
            char path[48];
            snprintf(path, sizeof path, "/proc/self/task/%.16s/comm", thread->d_name);
            read_small_file(path, text, sizeof text);
            text[strcspn(text, "\n")] = '\0';
            is_alone = strcmp(text, name) == 0;
        }
    }
    closedir(threads);
    return is_alone;
}
