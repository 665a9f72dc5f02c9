#include "record/os/file.h"

#include "record/os/pages.h"

#include <fcntl.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <unistd.h>

/* From the kernel's headers, which musl does not bring. */
#define LINUX_TMPFS_MAGIC 0x01021994U
#define LINUX_EXT4_MAGIC 0xef53U
#define LINUX_XFS_MAGIC 0x58465342U
#define LINUX_BTRFS_MAGIC 0x9123683eU
#define LINUX_FS_NOCOW_FL 0x00800000
#define LINUX_FS_IOC_GETFLAGS _IOR('f', 1, long)
#define LINUX_FS_IOC_SETFLAGS _IOW('f', 2, long)

enum {
    FIRST_HIGH_DESCRIPTOR = 256,
    ZEROES_BYTES = 64 << 10,
};

RARE struct descriptor descriptor_keep(int number) {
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

RARE bool descriptor_is_ours(const struct descriptor *descriptor) {
    struct stat status;
    return descriptor->number >= 0 && fstat(descriptor->number, &status) == 0 &&
           status.st_dev == descriptor->device && status.st_ino == descriptor->inode;
}

RARE void descriptor_close(struct descriptor *descriptor) {
    if (descriptor_is_ours(descriptor)) {
        file_close(descriptor->number);
    }
    descriptor->number = -1;
}

RARE int file_open(const char *path, int flags) {
    return result_of(syscall(SYS_openat, (long)AT_FDCWD, path, (long)(flags | O_CLOEXEC), 0600L));
}

void file_close(int descriptor) {
    syscall(SYS_close, descriptor);
}

RARE int file_write_at(int descriptor, const void *bytes, size_t length, uint64_t offset) {
    if (offset + length > file_size_limit()) {
        return -EFBIG;
    }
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

RARE void file_read_at(int descriptor, void *bytes, size_t length, uint64_t offset) {
    long count = syscall(SYS_pread64, descriptor, bytes, length, offset);
    size_t filled = count > 0 ? (size_t)count : 0;
    memset((char *)bytes + filled, 0, length - filled);
}

/* For a file system without fallocate. An append lands past whatever racing threads wrote. */
static int append_zeroes(int descriptor, uint64_t end) {
    static void *zeroes;
    if (!pages_allocate_once(&zeroes, ZEROES_BYTES)) {
        return -ENOMEM;
    }
    int result = result_of(syscall(SYS_fcntl, descriptor, (long)F_SETFL, (long)O_APPEND));
    struct stat status;
    while (result >= 0 && (result = result_of(fstat(descriptor, &status))) == 0 &&
           (uint64_t)status.st_size < end) {
        size_t length = lesser(ZEROES_BYTES, end - (uint64_t)status.st_size);
        result = result_of(syscall(SYS_write, descriptor, LOAD(&zeroes), length));
    }
    return result < 0 ? result : 0;
}

RARE int file_reserve(int descriptor, uint64_t start, uint64_t end) {
    int result = result_of(syscall(SYS_fallocate, descriptor, 0L, start, end - start));
    return result == -EOPNOTSUPP || result == -ENOSYS ? append_zeroes(descriptor, end) : result;
}

RARE uint64_t file_size_limit(void) {
    struct rlimit limit;
    return getrlimit(RLIMIT_FSIZE, &limit) == 0 ? limit.rlim_cur : UINT64_MAX;
}

RARE enum file_system file_prepare(int descriptor) {
    struct statfs status = {0};
    fstatfs(descriptor, &status);
    uint32_t type = (uint32_t)status.f_type;
    int flags = 0;
    if (type == LINUX_BTRFS_MAGIC &&
        syscall(SYS_ioctl, descriptor, LINUX_FS_IOC_GETFLAGS, &flags) == 0) {
        /* A snapshot of the volume still makes it copy once more, so it is never in place. */
        flags |= LINUX_FS_NOCOW_FL;
        syscall(SYS_ioctl, descriptor, LINUX_FS_IOC_SETFLAGS, &flags);
    }
    return type == LINUX_TMPFS_MAGIC                             ? FILE_SYSTEM_MEMORY
           : type == LINUX_EXT4_MAGIC || type == LINUX_XFS_MAGIC ? FILE_SYSTEM_IN_PLACE
                                                                 : FILE_SYSTEM_OTHER;
}

RARE uint64_t file_system_free_bytes(int descriptor) {
    struct statfs status;
    bool says = fstatfs(descriptor, &status) == 0 && status.f_blocks > 0;
    return says ? (uint64_t)status.f_bavail * (uint64_t)status.f_bsize : UINT64_MAX;
}
