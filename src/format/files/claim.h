/* Takes a path for a new trace, such that evidence is never overwritten. All return -errno. */
#ifndef ETCH_FORMAT_FILES_CLAIM_H
#define ETCH_FORMAT_FILES_CLAIM_H

#include "format/files/status.h"

#include <signal.h>

enum {
    /* Crashed traces go only when there are more than this many, and they take more than this. */
    KEPT_CRASHES = 20,
    KEPT_CRASH_BYTES = 256 << 20,
    MOST_CRASHES = 1000,
    CLAIM_ATTEMPTS = 200,
    MOST_SIBLINGS = 100000
};

FILES_FUNCTION bool path_names_file(const char *path, int descriptor) {
    struct stat named;
    struct stat opened;
    return stat(path, &named) == 0 && fstat(descriptor, &opened) == 0 &&
           named.st_dev == opened.st_dev && named.st_ino == opened.st_ino;
}

/* For writing if that is allowed: NFS gives an exclusive lock to no other descriptor. */
FILES_FUNCTION int trace_open(const char *path) {
    int flags = O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW;
    int descriptor = open(path, O_RDWR | flags);
    descriptor = descriptor < 0 && errno != ENOENT ? open(path, O_RDONLY | flags) : descriptor;
    return descriptor < 0 ? -errno : descriptor;
}

/* Opens a file that is not live, holding its lock so that nobody else takes it meanwhile. */
FILES_FUNCTION int trace_open_ended(const char *path, struct file_header *header) {
    int descriptor = trace_open(path);
    if (descriptor < 0) {
        return descriptor;
    }
    memset(header, 0, sizeof *header);
    trace_read_header(descriptor, 0, header);
    int result = trace_lock_unless_live(descriptor, LOCK_EX, header);
    if (result == 0 && !path_names_file(path, descriptor)) {
        result = -EAGAIN;
    }
    if (result == 0 && pread(descriptor, header, sizeof *header, 0) < 0) {
        result = -errno;
    }
    if (result != 0) {
        close(descriptor);
    }
    return result != 0 ? result : descriptor;
}

/* A new, empty file, locked where the file system allows. */
FILES_FUNCTION int trace_create(const char *path) {
    int descriptor = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (descriptor < 0) {
        return -errno;
    }
    bool is_taken = flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    if (is_taken || !path_names_file(path, descriptor)) {
        close(descriptor); /* someone found it before it was locked, and takes it over */
        return -EEXIST;
    }
    return descriptor;
}

/* The traces of earlier crashes. */
struct crash_list {
    uint64_t count;
    uint64_t bytes;
    uint64_t first;
    uint64_t second;
    uint64_t last;
    uint64_t first_asked; /* that is known to have been asked to stop */
};

FILES_FUNCTION void crash_list_add(struct crash_list *list, const char *path, uint64_t number) {
    list->last = number > list->last ? number : list->last;
    struct file_header header;
    int descriptor = trace_open(path);
    if (descriptor >= 0 && trace_read_header(descriptor, 0, &header)) {
        list->count++;
        list->bytes += header.length_bytes;
        uint64_t later = number < list->first ? list->first : number;
        list->first = number < list->first ? number : list->first;
        list->second = later < list->second ? later : list->second;
        int status = header.ending == FILE_ENDING_SIGNALED ? header.exit_status : 0;
        if ((status == SIGTERM || status == SIGINT || status == SIGHUP) &&
            number < list->first_asked) {
            list->first_asked = number;
        }
    }
    if (descriptor >= 0) {
        close(descriptor);
    }
}

/* Renames it to STEM.crash-N.etch, and sets `kept` to that. A crash loop keeps its first, which
 * shows how it began. */
FILES_FUNCTION int trace_keep_crashed(const char *path, struct trace_path *kept) {
    struct trace_folder folder;
    for (;;) {
        struct crash_list list = {
            .first = UINT64_MAX, .second = UINT64_MAX, .first_asked = UINT64_MAX};
        trace_folder_open(&folder, path, trace_path_stem_length(path));
        for (uint64_t number; (number = trace_folder_next_numbered(&folder, "crash-"));) {
            crash_list_add(&list, folder.path.text, number);
        }
        bool is_full = list.count >= (list.bytes > KEPT_CRASH_BYTES ? KEPT_CRASHES : MOST_CRASHES);
        uint64_t least_wanted = list.first_asked != UINT64_MAX ? list.first_asked : list.second;
        if (!is_full || trace_path_number(&folder.path, path, "crash-", least_wanted) != 0 ||
            unlink(folder.path.text) != 0) {
            int result = trace_path_number(kept, path, "crash-", list.last + 1);
            return result == 0 && rename(path, kept->text) != 0 ? -errno : result;
        }
    }
}

/* Renames it to a free STEM.PID.etch or STEM.PID-N.etch. */
FILES_FUNCTION int trace_move_beside(const char *path) {
    struct trace_path beside;
    for (uint64_t attempt = 0; attempt < MOST_SIBLINGS; attempt++) {
        int result = trace_path_beside(&beside, path, attempt);
        if (result != 0 || access(beside.text, F_OK) != 0) {
            return result == 0 && rename(path, beside.text) != 0 ? -errno : result;
        }
    }
    return -EEXIST;
}

/* A file may hold several streams. */
FILES_FUNCTION bool trace_holds_crash(int descriptor, struct file_header header) {
    uint64_t offset = 0;
    while (!stream_has_crashed(&header, trace_ending(descriptor, &header))) {
        offset += header.length_bytes;
        if (header.length_bytes < BLOCK_BYTES || !trace_read_header(descriptor, offset, &header)) {
            return false;
        }
    }
    return true;
}

/* Keeps what can be seen only now: that the process runs on in another program. */
FILES_FUNCTION void trace_note_ending(int descriptor, struct file_header *header) {
    enum file_ending ending = trace_ending(descriptor, header);
    if (ending != header->ending) {
        header->ending = ending;
        trace_write_header(descriptor, header);
    }
}

FILES_FUNCTION int trace_remove_ended(const char *path, int descriptor,
                                      struct file_header *header) {
    static const struct file_header never_written;
    struct stat status;
    if (has_file_magic(header)) {
        trace_note_ending(descriptor, header);
        /* While the process runs on, this is the start of a run that is not over. */
        if (header->state == FILE_OPEN && header->ending == FILE_ENDING_EXECUTED &&
            header->length_bytes > BLOCK_BYTES && trace_process_runs(descriptor, header)) {
            return trace_move_beside(path);
        }
        if (trace_holds_crash(descriptor, *header)) {
            struct trace_path kept;
            return trace_keep_crashed(path, &kept);
        }
    } else if (fstat(descriptor, &status) != 0 || status.st_size > BLOCK_BYTES ||
               memcmp(header, &never_written, sizeof *header) != 0) {
        return -EEXIST;
    }
    /* Not O_TRUNC: whoever still has the old file mapped would die of SIGBUS. */
    return unlink(path) == 0 ? 0 : -errno;
}

/* Removes a trace that ended well, and moves any other aside. -EBUSY if it is live, and -EEXIST if
 * what is there is no trace. */
FILES_FUNCTION int trace_vacate(const char *path) {
    int result = -EAGAIN;
    for (int attempt = 0; result == -EAGAIN && attempt < CLAIM_ATTEMPTS; attempt++) {
        struct stat status;
        if (lstat(path, &status) != 0) {
            return errno == ENOENT ? 0 : -errno;
        }
        if (!S_ISREG(status.st_mode)) {
            return S_ISDIR(status.st_mode) ? -EISDIR : -EEXIST;
        }
        struct file_header header;
        int descriptor = trace_open_ended(path, &header);
        result = descriptor < 0 ? descriptor : trace_remove_ended(path, descriptor, &header);
        if (descriptor >= 0) {
            close(descriptor);
        }
    }
    return result == -EAGAIN ? -EBUSY : result == -ENOENT ? 0 : result;
}

/* Settles what this process left at a path before it called exec. True if the path is free now. */
FILES_FUNCTION bool trace_settle_earlier_image(const char *path) {
    struct file_header header;
    int descriptor = trace_open_ended(path, &header);
    if (descriptor < 0) {
        return descriptor == -ENOENT;
    }
    bool is_free = false;
    if (has_file_magic(&header) && trace_is_of_earlier_image(descriptor, &header)) {
        trace_note_ending(descriptor, &header);
        is_free = header.length_bytes <= BLOCK_BYTES && !header.dropped && unlink(path) == 0;
    }
    close(descriptor);
    return is_free;
}

/* These two return the descriptor of a new, empty file, and set `path` to its name. */

/* Takes STEM.PID.etch, or STEM.PID-N.etch. */
FILES_FUNCTION int trace_claim_beside(struct trace_path *path, const char *base) {
    int result = -EEXIST;
    for (uint64_t attempt = 0; result == -EEXIST && attempt < MOST_SIBLINGS; attempt++) {
        result = trace_path_beside(path, base, attempt);
        result = result == 0 ? trace_create(path->text) : result;
        if (result == -EEXIST && trace_settle_earlier_image(path->text)) {
            result = trace_create(path->text);
        }
    }
    return result;
}

/* Takes `wanted` itself, or if that is in use goes beside it. What is no trace is left alone. */
FILES_FUNCTION int trace_claim(struct trace_path *path, const char *wanted) {
    if (trace_path_beside(path, wanted, 0) == 0) {
        trace_settle_earlier_image(path->text);
    }
    snprintf(path->text, sizeof path->text, "%s", wanted);
    int result = 0;
    for (int attempt = 0; result == 0 && attempt < CLAIM_ATTEMPTS; attempt++) {
        result = trace_create(wanted);
        if (result != -EEXIST) {
            return result;
        }
        result = trace_vacate(wanted);
    }
    return result == 0 || result == -EBUSY ? trace_claim_beside(path, wanted) : result;
}

#endif
