/* Bytes collect in a buffer, pass through the encoder if there is one, and go to the destination.
 *
 * Only a regular file is replaced by renaming. A device, a pipe or a standard stream under another
 * name is written where it is. After a failure, writes are dropped. */
#include "base/output.h"

#include "base/codec.h"
#include "base/descriptor.h"
#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    COPY_BYTES = 64 << 10,
    BUFFER_BYTES = 256 << 10,
    TEXT_BUFFER_BYTES = 4 << 10, /* a text has no system calls to save */
    MAX_TEMPORARIES = 8
};

struct output {
    char *name;
    struct text *text; /* the destination, or NULL for the descriptor */
    int descriptor;
    struct text temporary_path; /* empty while the file has no name of its own */
    char *final_path;           /* NULL when writing in place */
    mode_t mode;
    const struct codec *codec;
    void *codec_state;
    uint8_t *encoded;
    bool has_failed;
    struct error failure;
    char *buffer;
    size_t buffer_bytes;
    size_t used_bytes;
};

/* Atomic, so that a signal handler sees whole pointers. */
static _Atomic(const char *) temporaries[MAX_TEMPORARIES];

static void temporaries_replace(const char *old_path, const char *new_path) {
    for (size_t i = 0; i < MAX_TEMPORARIES; i++) {
        const char *expected = old_path;
        if (atomic_compare_exchange_strong(&temporaries[i], &expected, new_path)) {
            return;
        }
    }
}

void output_remove_temporaries(void) {
    for (size_t i = 0; i < MAX_TEMPORARIES; i++) {
        const char *path = atomic_load(&temporaries[i]);
        if (path) {
            unlink(path);
        }
    }
}

static void output_fail(struct output *output, const char *cause) {
    if (!output->has_failed) {
        output->has_failed = true;
        error_set(&output->failure, "%s: cannot write: %s", output->name, cause);
    }
}

static struct output *output_create(const char *name, size_t buffer_bytes) {
    struct output *output = memory_allocate(1, sizeof *output);
    output->name = memory_copy_text(name);
    output->descriptor = -1;
    output->buffer = memory_resize(NULL, buffer_bytes, 1);
    output->buffer_bytes = buffer_bytes;
    return output;
}

static mode_t mode_for_new_file(void) {
    mode_t mask = umask(0);
    umask(mask);
    return 0666 & ~mask;
}

static int folder_length(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? (int)(slash - path + 1) : 0;
}

/* Makes an empty file with a hidden name, in the final one's folder. */
static int output_open_temporary(struct output *output) {
    struct text *temporary = &output->temporary_path;
    text_format(temporary, "%.*s.etch-XXXXXX", folder_length(output->final_path),
                output->final_path);
    text_string(temporary);
    int descriptor = mkostemp(temporary->items, O_CLOEXEC);
    if (descriptor < 0) {
        temporary->count = 0;
        return -1;
    }
    temporaries_replace(NULL, temporary->items);
    return descriptor;
}

/* A file with no name leaves nothing behind even after SIGKILL. It is named later through /proc. */
static int output_open_beside(struct output *output, const char *path, mode_t mode) {
    output->final_path = memory_copy_text(path);
    output->mode = mode;
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%.*s.", folder_length(path), path);
    int descriptor = access("/proc/self/fd", F_OK) == 0
                         ? open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0600)
                         : -1;
    return descriptor >= 0 ? descriptor : output_open_temporary(output);
}

/* A link cannot replace a file, so the file gets a temporary name first. */
static void output_name_temporarily(struct output *output) {
    char source[64];
    snprintf(source, sizeof source, "/proc/self/fd/%d", output->descriptor);
    int placeholder = output_open_temporary(output);
    const char *path = output->temporary_path.items;
    if (placeholder < 0 || close(placeholder) != 0 || unlink(path) != 0 ||
        linkat(AT_FDCWD, source, AT_FDCWD, path, AT_SYMLINK_FOLLOW) != 0) {
        output_fail(output, strerror(errno));
    }
}

static bool is_link(const char *path) {
    struct stat status;
    return lstat(path, &status) == 0 && S_ISLNK(status.st_mode);
}

static bool is_standard_output(const struct stat *file) {
    struct stat stream;
    return fstat(STDOUT_FILENO, &stream) == 0 && stream.st_dev == file->st_dev &&
           stream.st_ino == file->st_ino;
}

/* /dev/stderr, /dev/fd/3 and their like stand for an open descriptor, and not for a file's name. */
static bool names_descriptor(const char *path) {
    return is_link(path) && (strncmp(path, "/dev/", strlen("/dev/")) == 0 ||
                             strncmp(path, "/proc/", strlen("/proc/")) == 0);
}

/* Returns the descriptor, or -1 with errno set. */
static int output_open_path(struct output *output, const char *path) {
    struct stat status;
    if (stat(path, &status) != 0) {
        if (errno != ENOENT || !path[0]) {
            return -1;
        }
        return is_link(path) ? open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600)
                             : output_open_beside(output, path, mode_for_new_file());
    }
    if (is_link(path) && is_standard_output(&status)) {
        return dup(STDOUT_FILENO);
    }
    if (!S_ISREG(status.st_mode) || names_descriptor(path)) {
        return open(path, O_WRONLY | O_APPEND | O_NOCTTY | O_CLOEXEC);
    }
    char target[PATH_MAX];
    if (access(path, W_OK) != 0 || !realpath(path, target)) {
        return -1;
    }
    return output_open_beside(output, target, status.st_mode & 0666);
}

static void output_use_codec(struct output *output, const struct codec *codec) {
    if (!codec || output->codec) {
        return;
    }
    output->codec = codec;
    output->encoded = memory_resize(NULL, BUFFER_BYTES, 1);
    output->codec_state = codec->open();
    if (!output->codec_state) {
        output_fail(output, "the compressor does not start");
    }
}

void output_use_gzip(struct output *output) {
    output_use_codec(output, codec_for_path("name.gz"));
}

struct output *output_open(const char *path, struct error *error) {
    bool is_standard = strcmp(path, "-") == 0;
    struct output *output = output_create(is_standard ? "standard output" : path, BUFFER_BYTES);
    output->descriptor = is_standard ? dup(STDOUT_FILENO) : output_open_path(output, path);
    if (output->descriptor < 0) {
        output_fail(output, strerror(errno));
    }
    output_use_codec(output, codec_for_path(path));
    if (output->has_failed) {
        *error = output->failure;
        output_discard(output);
        return NULL;
    }
    return output;
}

struct output *output_open_text(struct text *text) {
    struct output *output = output_create("memory", TEXT_BUFFER_BYTES);
    output->text = text;
    return output;
}

void output_restrict(struct output *output, mode_t allowed) {
    output->mode &= allowed | S_IRUSR | S_IWUSR;
}

gid_t output_group(const struct output *output) {
    struct stat status;
    return fstat(output->descriptor, &status) == 0 ? status.st_gid : (gid_t)-1;
}

static void output_deliver(struct output *output, const void *bytes, size_t length) {
    if (output->text) {
        text_append(output->text, bytes, length);
    } else if (!output->has_failed && !descriptor_write(output->descriptor, bytes, length)) {
        output_fail(output, strerror(errno));
    }
}

static void output_encode(struct output *output, bool is_last) {
    struct codec_buffers buffers = {
        .from = (const uint8_t *)output->buffer,
        .from_end = (const uint8_t *)output->buffer + output->used_bytes,
        .to_end = output->encoded + BUFFER_BYTES,
        .is_last = is_last,
    };
    enum codec_status status = CODEC_MORE;
    while (!output->has_failed && status == CODEC_MORE &&
           (is_last || buffers.from < buffers.from_end)) {
        buffers.to = output->encoded;
        status = output->codec->step(output->codec_state, &buffers);
        output_deliver(output, output->encoded, (size_t)(buffers.to - output->encoded));
    }
    if (status == CODEC_FAILED) {
        output_fail(output, buffers.problem);
    }
}

static void output_drain(struct output *output, bool is_last) {
    if (output->codec) {
        output_encode(output, is_last);
    } else {
        output_deliver(output, output->buffer, output->used_bytes);
    }
    output->used_bytes = 0;
}

void output_flush(struct output *output) {
    output_drain(output, false);
}

char *output_reserve(struct output *output) {
    if (output->buffer_bytes - output->used_bytes < OUTPUT_RESERVED_BYTES) {
        output_drain(output, false);
    }
    return output->buffer + output->used_bytes;
}

void output_advance(struct output *output, const char *end) {
    output->used_bytes = (size_t)(end - output->buffer);
}

void output_write(struct output *output, const void *bytes, size_t length) {
    const char *next = bytes;
    while (length > 0) {
        if (output->used_bytes == output->buffer_bytes) {
            output_drain(output, false);
        }
        size_t room = output->buffer_bytes - output->used_bytes;
        size_t taken = length < room ? length : room;
        memcpy(output->buffer + output->used_bytes, next, taken);
        output->used_bytes += taken;
        next += taken;
        length -= taken;
    }
}

bool output_copy_file(struct output *output, int descriptor, uint64_t most_bytes) {
    char bytes[COPY_BYTES];
    ssize_t count = 1;
    for (uint64_t offset = 0; count > 0 && offset < most_bytes; offset += (uint64_t)count) {
        uint64_t left = most_bytes - offset;
        count = pread(descriptor, bytes, left < sizeof bytes ? left : sizeof bytes, (off_t)offset);
        output_write(output, bytes, count > 0 ? (size_t)count : 0);
    }
    return count >= 0;
}

void output_text(struct output *output, const char *text) {
    output_write(output, text, strlen(text));
}

/* Some file systems report a full disk only at the close. */
static void output_close(struct output *output) {
    if (output->descriptor >= 0 && close(output->descriptor) != 0 && errno != EINTR) {
        output_fail(output, strerror(errno));
    }
    output->descriptor = -1;
}

static void output_replace_file(struct output *output) {
    /* Where a file system has no modes this fails, and the file is good all the same. */
    fchmod(output->descriptor, output->mode);
    if (!output->has_failed && output->temporary_path.count == 0) {
        output_name_temporarily(output);
    }
    output_close(output);
    if (output->has_failed) {
        return;
    }
    if (rename(output->temporary_path.items, output->final_path) != 0) {
        output_fail(output, strerror(errno));
        return;
    }
    output->temporary_path.count = 0;
}

bool output_commit(struct output *output, struct error *error) {
    output_drain(output, true);
    if (output->final_path) {
        output_replace_file(output);
    } else {
        output_close(output);
    }
    bool succeeded = !output->has_failed;
    if (!succeeded) {
        *error = output->failure;
    }
    output_discard(output);
    return succeeded;
}

void output_discard(struct output *output) {
    output_close(output);
    if (output->temporary_path.count > 0) {
        unlink(output->temporary_path.items);
    }
    if (output->temporary_path.items) {
        temporaries_replace(output->temporary_path.items, NULL);
    }
    if (output->codec && output->codec_state) {
        output->codec->close(output->codec_state);
    }
    text_free(&output->temporary_path);
    memory_free(output->final_path);
    memory_free(output->encoded);
    memory_free(output->buffer);
    memory_free(output->name);
    memory_free(output);
}
