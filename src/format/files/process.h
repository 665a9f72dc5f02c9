/* What tells one process from every other, and whether it is still running. */
#ifndef ETCH_FORMAT_FILES_PROCESS_H
#define ETCH_FORMAT_FILES_PROCESS_H

#include "format/files/path.h"

#include <sys/auxv.h>
#include <sys/stat.h>

/* Returns the length, or -1 and leaves the text empty. It is no cancellation point, and it passes
 * by a host that wraps open() and read(). */
static __attribute__((unused)) long read_small_file(const char *path, char *text, size_t capacity) {
    long descriptor = syscall(SYS_openat, (long)AT_FDCWD, path, (long)(O_RDONLY | O_CLOEXEC));
    long length = descriptor < 0 ? -1 : syscall(SYS_read, descriptor, text, capacity - 1);
    text[length < 0 ? 0 : length] = '\0';
    if (descriptor >= 0) {
        syscall(SYS_close, descriptor);
    }
    return length;
}

FILES_FUNCTION void read_boot_id(uint8_t boot_id[16]) {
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

/* The field that lies `count` after the one at `field`, or an empty text. */
FILES_FUNCTION const char *skip_fields(const char *field, int count) {
    for (; count > 0 && *field; field++) {
        count -= *field == ' ';
    }
    return field;
}

/* Fills in a zeroed header's boot id, and the instance and name of its pid, or for a pid of 0 this
 * process's. False if there is no such process, or it is ending. */
FILES_FUNCTION bool process_describe(struct file_header *header) {
    enum {
        FIELDS_TO_FLAGS = 7, /* from the name, in /proc/PID/stat */
        FIELDS_TO_START_TIME = 20,
        FLAG_EXITING = 4
    };
    char path[32] = "/proc/self/stat";
    if (header->pid) {
        sprintf(path, "/proc/%u/stat", header->pid);
    }
    char status[512];
    read_small_file(path, status, sizeof status);
    const char *name = strchr(status, '(');
    const char *name_end = strrchr(status, ')');
    bool exists = name && name_end > name;
    uint32_t start = 0;
    if (exists) {
        snprintf(header->process_name, sizeof header->process_name, "%.*s",
                 (int)(name_end - name - 1), name + 1);
        const char *start_time = skip_fields(name_end, FIELDS_TO_START_TIME);
        start = checksum(start_time, strcspn(start_time, " "));
    }
    read_boot_id(header->boot_id);
    struct stat namespace = {0};
    stat("/proc/self/ns/pid", &namespace);
    uint64_t machine = checksum(header->boot_id, sizeof header->boot_id) ^ namespace.st_ino;
    header->process_instance = machine << 32 | start | 1;
    return exists && !(strtol(skip_fields(name_end, FIELDS_TO_FLAGS), NULL, 10) & FLAG_EXITING);
}

/* The kernel gives each new program 16 random bytes. libc makes secrets of them, so only a short
 * hash may leave the process. */
FILES_FUNCTION uint64_t process_image_id(void) {
    const void *random = (const void *)getauxval(AT_RANDOM);
    return random ? checksum(random, 16) >> 8 | 1 : 1;
}

#endif
