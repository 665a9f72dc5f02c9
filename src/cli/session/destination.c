#include "cli/session/destination.h"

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

bool destination_reserve(struct trace_destination *destination, const char *name,
                         struct error *error) {
    *destination = (struct trace_destination){.name = name};
    const char *problem = open_and_lock(destination);
    if (problem) {
        error_set(error, "%s: %s", name, problem);
        destination_release(destination);
    }
    return !problem;
}

void destination_release(struct trace_destination *destination) {
    if (destination->lock < 0) {
        return;
    }
    const char *path = destination->path[0] ? destination->path : destination->name;
    if (destination->is_placeholder && path_names_file(path, destination->lock)) {
        unlink(path);
    }
    close(destination->lock);
    destination->lock = -1;
}

bool destination_fill(struct trace_destination *destination, const char *path,
                      struct error *error) {
    destination_release(destination);
    int result = trace_vacate(destination->path);
    /* What is no trace is replaced: the user named it. */
    if (result == 0 || result == -EEXIST) {
        result = rename(path, destination->path) == 0 ? 0 : -errno;
    }
    return result == 0 || error_set(error, "%s: %s; the trace was left at %s", destination->name,
                                    strerror(-result), path);
}
