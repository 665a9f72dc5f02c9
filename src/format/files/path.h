/* The names of a trace and of the files beside it. STEM is a path less its ".etch".
 *
 * The headers of this folder are the rules by which the library and the command treat traces in
 * the file system. Nothing in them allocates. */
#ifndef ETCH_FORMAT_FILES_PATH_H
#define ETCH_FORMAT_FILES_PATH_H

#include "format/layout.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#define TRACE_ENDING ".etch"
#define FILES_FUNCTION static __attribute__((cold, unused))

struct trace_path {
    char text[PATH_MAX];
};

FILES_FUNCTION size_t trace_path_stem_length(const char *path) {
    size_t length = strlen(path);
    size_t ending = strlen(TRACE_ENDING);
    bool has_ending = length > ending && strcmp(path + length - ending, TRACE_ENDING) == 0;
    return has_ending ? length - ending : length;
}

/* With its last slash. */
FILES_FUNCTION size_t trace_path_folder_length(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? (size_t)(slash - path) + 1 : 0;
}

/* Copies `pattern`, with the pid for each %p after its first `literal_bytes`. 0 or -errno. */
FILES_FUNCTION int trace_path_expand(struct trace_path *path, const char *pattern,
                                     size_t literal_bytes) {
    size_t length = 0;
    for (size_t i = 0; pattern[i] && length + sizeof "4294967295" < sizeof path->text; i++) {
        if (i >= literal_bytes && pattern[i] == '%' && pattern[i + 1] == 'p') {
            length += (size_t)sprintf(path->text + length, "%d", (int)getpid());
            i++;
        } else {
            path->text[length++] = pattern[i];
        }
    }
    path->text[length] = '\0';
    return length + sizeof "4294967295" < sizeof path->text ? 0 : -ENAMETOOLONG;
}

/* Makes "STEM.<label><number>.etch". 0 or -errno. */
FILES_FUNCTION int trace_path_number(struct trace_path *path, const char *base, const char *label,
                                     uint64_t number) {
    int length =
        snprintf(path->text, sizeof path->text, "%.*s.%s%llu" TRACE_ENDING,
                 (int)trace_path_stem_length(base), base, label, (unsigned long long)number);
    return length < (int)sizeof path->text ? 0 : -ENAMETOOLONG;
}

/* Makes "STEM.PID.etch" for attempt 0, and else "STEM.PID-N.etch". */
FILES_FUNCTION int trace_path_beside(struct trace_path *path, const char *base, uint64_t attempt) {
    char label[16];
    sprintf(label, "%d-", (int)getpid());
    return attempt ? trace_path_number(path, base, label, attempt)
                   : trace_path_number(path, base, "", (uint64_t)getpid());
}

/* A walk over the paths that start with a prefix, in one folder. */
struct trace_folder {
    int descriptor;
    size_t folder_length;
    size_t prefix_length;
    size_t position;
    size_t filled;
    int64_t next_offset;    /* lseek() to this resumes the walk, after it was opened again */
    struct trace_path path; /* of the entry that was found last */
    uint64_t entries[256];
};

FILES_FUNCTION void trace_folder_open(struct trace_folder *folder, const char *prefix,
                                      size_t length) {
    char *path = folder->path.text;
    snprintf(path, sizeof folder->path.text, "%.*s", (int)length, prefix);
    folder->prefix_length = strlen(path);
    folder->folder_length = trace_path_folder_length(path);
    folder->position = 0;
    folder->filled = 0;
    char first = path[folder->folder_length];
    path[folder->folder_length] = '\0';
    folder->descriptor = open(*path ? path : ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    path[folder->folder_length] = first;
}

/* Returns what follows the prefix in the next path. After the last it closes, and returns NULL.
 * readdir() would allocate. */
FILES_FUNCTION const char *trace_folder_next(struct trace_folder *folder) {
    enum {
        NEXT_OFFSET = 8, /* in a struct linux_dirent64 */
        LENGTH_OFFSET = 16,
        NAME_OFFSET = 19
    };
    char *name_in_path = folder->path.text + folder->folder_length;
    while (folder->descriptor >= 0) {
        if (folder->position >= folder->filled) {
            long filled = syscall(SYS_getdents64, folder->descriptor, folder->entries,
                                  sizeof folder->entries);
            if (filled <= 0) {
                close(folder->descriptor);
                break;
            }
            folder->filled = (size_t)filled;
            folder->position = 0;
        }
        const char *entry = (const char *)folder->entries + folder->position;
        uint16_t entry_bytes;
        memcpy(&entry_bytes, entry + LENGTH_OFFSET, sizeof entry_bytes);
        memcpy(&folder->next_offset, entry + NEXT_OFFSET, sizeof folder->next_offset);
        folder->position += entry_bytes;
        const char *name = entry + NAME_OFFSET;
        if (strncmp(name, name_in_path, folder->prefix_length - folder->folder_length) == 0 &&
            folder->folder_length + strlen(name) < sizeof folder->path.text) {
            memcpy(name_in_path, name, strlen(name) + 1);
            return folder->path.text + folder->prefix_length;
        }
    }
    return NULL;
}

/* The N of the next "STEM.<label>N.etch", or 0 after the last. The walk was opened on STEM. */
FILES_FUNCTION uint64_t trace_folder_next_numbered(struct trace_folder *folder, const char *label) {
    for (const char *rest; (rest = trace_folder_next(folder));) {
        char *end = NULL;
        if (rest[0] == '.' && strncmp(rest + 1, label, strlen(label)) == 0) {
            long number = strtol(rest + 1 + strlen(label), &end, 10);
            if (number > 0 && strcmp(end, TRACE_ENDING) == 0) {
                return (uint64_t)number;
            }
        }
    }
    return 0;
}

#endif
