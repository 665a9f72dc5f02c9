#include "cli/session/destination.h"

#include "base/input.h"
#include "base/output.h"
#include "format/files/claim.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    LOCK_ATTEMPTS = 20,
    LOCK_PAUSE_US = 1000
};

/* A reader takes the lock for a moment, to see whether the file is live. Where the file system has
 * no locks, a live trace is known by its process. */
static bool take_lock(int descriptor) {
    struct file_header header = {0};
    trace_read_header(descriptor, 0, &header);
    int result = -EAGAIN;
    for (int attempt = 0; result == -EAGAIN && attempt < LOCK_ATTEMPTS; attempt++) {
        usleep(attempt > 0 ? LOCK_PAUSE_US : 0);
        result = trace_lock_unless_live(descriptor, LOCK_EX, &header);
    }
    return result == 0;
}

/* For writing if that is allowed: NFS gives an exclusive lock to no other descriptor. */
static const char *open_and_lock(struct trace_destination *destination) {
    int flags = O_CLOEXEC | O_NONBLOCK;
    destination->lock = open(destination->name, O_RDWR | flags);
    if (destination->lock < 0 && errno == ENOENT) {
        destination->lock = open(destination->name, O_RDWR | O_CREAT | flags, 0600);
        destination->is_placeholder = destination->lock >= 0;
    } else if (destination->lock < 0) {
        destination->lock = open(destination->name, O_RDONLY | flags);
    }
    struct stat status;
    if (destination->lock < 0 || fstat(destination->lock, &status) != 0 ||
        !realpath(destination->name, destination->path)) {
        return strerror(errno);
    }
    if (!S_ISREG(status.st_mode)) {
        return "it is not a plain file, and a trace is recorded in place";
    }
    destination->has_content = status.st_size > 0;
    if (!take_lock(destination->lock)) {
        destination->is_placeholder = false;
        return "another recording is using it";
    }
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%.*s",
             (int)(strrchr(destination->path, '/') - destination->path) + 1, destination->path);
    return access(folder, W_OK) == 0 ? NULL : "its directory cannot be written to";
}

static bool reserve(struct trace_destination *destination, const char *name, struct error *error) {
    *destination = (struct trace_destination){.name = name};
    const char *problem = open_and_lock(destination);
    return !problem || error_set(error, "%s: %s", name, problem);
}

/* Puts what a compressed file holds in its place. */
static bool replace_by_content(const char *path, int content, struct error *error) {
    struct text plain = {0};
    text_format(&plain, "%.*s.etch-%d", (int)trace_path_folder_length(path), path, getpid());
    struct output *output = output_open(text_string(&plain), error);
    bool succeeded = output != NULL;
    if (succeeded) {
        output_restrict(output, 0600);
        succeeded = output_copy_file(output, content, UINT64_MAX) ||
                    error_set(error, "%s: %s", path, strerror(errno));
        if (!succeeded) {
            output_discard(output);
        }
    }
    succeeded = succeeded && output_commit(output, error) &&
                (rename(text_string(&plain), path) == 0 ||
                 error_set(error, "%s: %s", path, strerror(errno)));
    text_free(&plain);
    return succeeded;
}

/* Crashed traces are kept uncompressed, since their headers tell which of them may go. So only one
 * that was plain can be given back as it was. */
static bool rename_crashed(struct trace_destination *destination, int content,
                           struct error *error) {
    const char *path = destination->path;
    bool is_plain = path_names_file(path, content);
    if (!is_plain && !replace_by_content(path, content, error)) {
        return false;
    }
    struct trace_path kept;
    int result = trace_keep_crashed(path, &kept);
    if (result != 0) {
        return error_set(error, "%s: the crashed trace there cannot be renamed: %s", path,
                         strerror(-result));
    }
    destination_release(destination);
    if (!reserve(destination, destination->name, error)) {
        return false;
    }
    if (is_plain) {
        destination->crashed = kept;
        destination->has_content = true;
    }
    return true;
}

static bool is_trace(const struct input *input) {
    size_t length;
    const uint8_t *head = input_head(input, &length);
    return length >= FILE_MAGIC_BYTES && has_file_magic(head);
}

/* Renames the reserved file if it is a crashed trace, and reserves its path afresh. */
static bool keep_crashed_trace(struct trace_destination *destination, struct error *error) {
    struct error unreadable; /* then it is no trace, and the user has asked to replace it */
    struct input *input = input_open(dup(destination->lock), destination->name, &unreadable);
    if (!input) {
        return true;
    }
    bool succeeded = true;
    if (is_trace(input)) {
        int content = input_seekable(input, error);
        struct file_header header;
        succeeded = content >= 0;
        if (succeeded && trace_read_header(content, 0, &header) &&
            trace_holds_crash(content, header)) {
            succeeded = rename_crashed(destination, content, error);
        }
    }
    input_close(input);
    return succeeded;
}

bool destination_reserve(struct trace_destination *destination, const char *name,
                         struct error *error) {
    bool succeeded = reserve(destination, name, error) &&
                     (!destination->has_content || keep_crashed_trace(destination, error));
    if (!succeeded) {
        destination_release(destination);
    }
    return succeeded;
}

void destination_release(struct trace_destination *destination) {
    if (destination->lock < 0) {
        return;
    }
    const char *path = destination->path[0] ? destination->path : destination->name;
    if (destination->is_placeholder && path_names_file(path, destination->lock)) {
        const char *crashed = destination->crashed.text;
        if (!*crashed || rename(crashed, path) != 0) {
            unlink(path);
        }
    }
    close(destination->lock);
    destination->lock = -1;
}

bool destination_fill(struct trace_destination *destination, const char *path,
                      struct error *error) {
    destination->crashed.text[0] = '\0';
    destination_release(destination);
    int result = trace_vacate(destination->path);
    /* What is no trace is replaced: the user named it. */
    if (result == 0 || result == -EEXIST) {
        result = rename(path, destination->path) == 0 ? 0 : -errno;
    }
    return result == 0 || error_set(error, "%s: %s; the trace was left at %s", destination->name,
                                    strerror(-result), path);
}
