#include "record/trace_path.h"

#include "record/system.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* A crash loop keeps the first trace, which shows how it began, and the newest few. */
enum {
    KEPT_CRASHES = 5,
    CLAIM_ATTEMPTS = 200,
    MOST_SIBLINGS = 100000
};

/* A path being put together. It is too long if `length` passes the buffer. */
struct path_cursor {
    struct trace_path *path;
    size_t length;
};

static void add_to_path(struct path_cursor *cursor, const char *text, size_t length) {
    if (cursor->length + length < sizeof cursor->path->text) {
        memmove(cursor->path->text + cursor->length, text, length);
    }
    cursor->length += length;
}

static void add_number_to_path(struct path_cursor *cursor, const char *label, uint64_t number) {
    char digits[20];
    size_t first = sizeof digits;
    do {
        digits[--first] = (char)('0' + number % 10);
        number /= 10;
    } while (number > 0);
    add_to_path(cursor, label, strlen(label));
    add_to_path(cursor, digits + first, sizeof digits - first);
}

static int finish_path(struct path_cursor *cursor, const char *ending) {
    add_to_path(cursor, ending, strlen(ending) + 1);
    return cursor->length < sizeof cursor->path->text ? 0 : -ENAMETOOLONG;
}

size_t trace_path_stem_length(const char *path) {
    size_t length = strlen(path);
    size_t ending = strlen(TRACE_ENDING);
    return length > ending && strcmp(path + length - ending, TRACE_ENDING) == 0 ? length - ending
                                                                                : length;
}

int trace_path_expand(struct trace_path *path, const char *pattern, size_t literal_bytes) {
    struct path_cursor cursor = {path, 0};
    for (const char *mark; (mark = strstr(pattern + literal_bytes, "%p")); literal_bytes = 0) {
        add_to_path(&cursor, pattern, (size_t)(mark - pattern));
        add_number_to_path(&cursor, "", (uint64_t)getpid());
        pattern = mark + 2;
    }
    return finish_path(&cursor, pattern);
}

int trace_path_number(struct trace_path *path, const char *base, const char *label,
                      uint64_t number) {
    struct path_cursor cursor = {path, 0};
    add_to_path(&cursor, base, trace_path_stem_length(base));
    add_to_path(&cursor, ".", 1);
    add_number_to_path(&cursor, label, number);
    return finish_path(&cursor, TRACE_ENDING);
}

static bool names_open_file(const char *path, int descriptor) {
    struct stat named;
    struct stat opened;
    return stat(path, &named) == 0 && fstat(descriptor, &opened) == 0 &&
           named.st_dev == opened.st_dev && named.st_ino == opened.st_ino;
}

/* A reader holds a shared lock for a moment, to see whether the file is live; that is -EAGAIN.
 * A file system without locks gives no protection, and no failure. */
static int lock_trace(const char *path, int descriptor) {
    if (flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        return flock(descriptor, LOCK_SH | LOCK_NB) == 0 ? -EAGAIN : -EBUSY;
    }
    return names_open_file(path, descriptor) ? 0 : -EAGAIN;
}

int trace_path_create(const struct trace_path *path) {
    int descriptor = file_open(path->text, O_RDWR | O_CREAT | O_EXCL);
    if (descriptor >= 0 && lock_trace(path->text, descriptor) != 0) {
        file_close(descriptor); /* someone found it before it was locked, and takes it over */
        return -EEXIST;
    }
    return descriptor;
}

static int keep_crashed_trace(const char *path) {
    struct trace_path kept;
    struct trace_path older;
    for (uint64_t number = 1; number <= KEPT_CRASHES; number++) {
        int result = trace_path_number(&kept, path, "crash-", number);
        if (result != 0) {
            return result;
        }
        if (access(kept.text, F_OK) != 0) {
            return rename(path, kept.text) == 0 ? 0 : -errno;
        }
    }
    for (uint64_t number = 3; number <= KEPT_CRASHES; number++) {
        trace_path_number(&older, path, "crash-", number - 1);
        trace_path_number(&kept, path, "crash-", number);
        rename(kept.text, older.text);
    }
    return rename(path, kept.text) == 0 ? 0 : -errno;
}

/* A file may hold several streams. It is clean if each, up to the file's end, was closed. */
static bool was_closed_cleanly(int descriptor, struct file_header header, uint64_t file_bytes) {
    for (uint64_t offset = 0; has_file_magic(&header) && header.state != FILE_OPEN;) {
        offset += header.length_bytes;
        if (offset >= file_bytes || header.length_bytes < BLOCK_BYTES ||
            pread(descriptor, &header, sizeof header, (off_t)offset) != sizeof header ||
            !has_file_magic(&header)) {
            return true;
        }
    }
    return false;
}

static int remove_old_trace(const char *path, int descriptor) {
    static const struct file_header never_written;
    struct file_header header = {0};
    struct stat status;
    if (fstat(descriptor, &status) != 0 || pread(descriptor, &header, sizeof header, 0) < 0) {
        return -errno;
    }
    if (has_file_magic(&header)) {
        if (!was_closed_cleanly(descriptor, header, (uint64_t)status.st_size)) {
            return keep_crashed_trace(path);
        }
    } else if (status.st_size > BLOCK_BYTES ||
               memcmp(&header, &never_written, sizeof header) != 0) {
        return -EEXIST;
    }
    /* Not O_TRUNC: whoever still has the old file mapped would die of SIGBUS. */
    return unlink(path) == 0 ? 0 : -errno;
}

int trace_path_vacate(const char *path) {
    int result = -EAGAIN;
    for (int attempt = 0; result == -EAGAIN && attempt < CLAIM_ATTEMPTS; attempt++) {
        struct stat status;
        if (lstat(path, &status) != 0) {
            return errno == ENOENT ? 0 : -errno;
        }
        if (!S_ISREG(status.st_mode)) {
            return S_ISDIR(status.st_mode) ? -EISDIR : -EEXIST;
        }
        int descriptor = file_open(path, O_RDONLY);
        if (descriptor < 0) {
            return descriptor == -ENOENT ? 0 : descriptor;
        }
        result = lock_trace(path, descriptor);
        result = result == 0 ? remove_old_trace(path, descriptor) : result;
        file_close(descriptor);
    }
    return result == -EAGAIN ? -EBUSY : result;
}

int trace_path_claim(struct trace_path *path) {
    for (int attempt = 0; attempt < CLAIM_ATTEMPTS; attempt++) {
        int result = trace_path_create(path);
        if (result != -EEXIST) {
            return result;
        }
        result = trace_path_vacate(path->text);
        if (result == -EBUSY) {
            break;
        }
        if (result != 0) {
            return result;
        }
    }
    return trace_path_claim_beside(path);
}

int trace_path_claim_beside(struct trace_path *path) {
    size_t stem = trace_path_stem_length(path->text);
    int result = -EEXIST;
    for (uint64_t number = 0; result == -EEXIST && number < MOST_SIBLINGS; number++) {
        struct path_cursor cursor = {path, stem};
        add_number_to_path(&cursor, ".", (uint64_t)getpid());
        if (number > 0) {
            add_number_to_path(&cursor, "-", number);
        }
        result = finish_path(&cursor, TRACE_ENDING);
        result = result == 0 ? trace_path_create(path) : result;
    }
    return result;
}
