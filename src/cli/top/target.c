#include "cli/top/target.h"

#include "base/temporary.h"
#include "cli/session/client.h"
#include "format/files/status.h"
#include "read/family.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    ATTACHED_RING_BYTES = 32 << 20
};

/* The path goes on working when the process has gone, or the file has been renamed. */
static void hold_file(struct target *target, int file) {
    target->file = file;
    target->path.count = 0;
    text_format(&target->path, "/proc/%d/fd/%d", getpid(), file);
}

/* A process in a container knows itself by another pid: the last on this line of its status. */
static pid_t pid_in_own_namespace(pid_t pid) {
    char path[32];
    snprintf(path, sizeof path, "/proc/%d/status", pid);
    FILE *status = fopen(path, "re");
    if (!status) {
        return pid;
    }
    char line[512];
    while (fgets(line, sizeof line, status)) {
        if (strncmp(line, "NSpid:\t", strlen("NSpid:\t")) == 0) {
            pid = (pid_t)strtol(strrchr(line, '\t'), NULL, 10);
        }
    }
    fclose(status);
    return pid;
}

/* A process may also hold a trace that it has finished, or one that it made for a child. */
static bool is_live_trace_of(int file, pid_t pid) {
    struct file_header header;
    return trace_is_live(file, &header) && (pid_t)header.pid == pid_in_own_namespace(pid);
}

/* The process is `etch record`, and the file is its output. */
static bool is_unjoined(const char *path) {
    struct path_list parts = {0};
    bool has_parts = family_add_unjoined(&parts, path);
    path_list_free(&parts);
    return has_parts;
}

/* Opening anything but a plain file could block, or disturb a device. */
static bool try_file(struct target *target, const char *path, pid_t pid) {
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode)) {
        return false;
    }
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (file < 0) {
        return false;
    }
    hold_file(target, file);
    if (is_live_trace_of(file, pid)) {
        return true;
    }
    /* `etch record` will replace its output, so that one is followed by name. */
    char name[PATH_MAX];
    bool is_found = is_unjoined(path) && realpath(path, name);
    target->path.count = 0;
    text_add(&target->path, is_found ? name : "");
    close(file);
    target->file = -1;
    return is_found;
}

/* A link in /proc/PID/fd is writable if its descriptor is. */
static bool find_open_trace(struct target *target, pid_t pid) {
    struct text path = {0};
    text_format(&path, "/proc/%d/fd", pid);
    DIR *descriptors = opendir(text_string(&path));
    bool is_found = false;
    for (struct dirent *entry; descriptors && !is_found && (entry = readdir(descriptors));) {
        path.count = 0;
        text_format(&path, "/proc/%d/fd/%s", pid, entry->d_name);
        struct stat link;
        is_found = lstat(text_string(&path), &link) == 0 && link.st_mode & S_IWUSR &&
                   try_file(target, text_string(&path), pid);
    }
    if (descriptors) {
        closedir(descriptors);
    }
    text_free(&path);
    return is_found;
}

/* For a process that has closed its descriptors. It may see another root than we do. */
static bool find_mapped_trace(struct target *target, pid_t pid) {
    struct text path = {0};
    text_format(&path, "/proc/%d/maps", pid);
    FILE *maps = fopen(text_string(&path), "re");
    char *line = NULL;
    size_t capacity = 0;
    bool is_found = false;
    while (maps && !is_found && getline(&line, &capacity, maps) > 0) {
        line[strcspn(line, "\n")] = '\0';
        const char *name = strchr(line, '/');
        if (name && strstr(line, " rw-s ")) {
            path.count = 0;
            text_format(&path, "/proc/%d/root%s", pid, name);
            is_found = try_file(target, text_string(&path), pid) || try_file(target, name, pid);
        }
    }
    if (maps) {
        fclose(maps);
    }
    free(line);
    text_free(&path);
    return is_found;
}

static bool attach(struct target *target, pid_t pid, struct error *error) {
    struct error refusal;
    target->socket = client_connect(pid, &refusal);
    if (target->socket < 0) {
        bool exists = kill(pid, 0) == 0 || errno != ESRCH;
        return error_set(error, "%s%s", exists ? "found no live trace that you may read, and " : "",
                         refusal.message);
    }
    int file = temporary_open(error);
    if (file < 0) {
        return false;
    }
    hold_file(target, file);
    text_add(&target->title, ", attached");
    struct session_settings settings = {.ring_bytes = ATTACHED_RING_BYTES};
    return client_start(target->socket, pid, file, &settings, error);
}

bool target_open(struct target *target, const char *operand, struct error *error) {
    *target = (struct target){.file = -1, .socket = -1};
    if (!*operand || operand[strspn(operand, "0123456789")]) {
        text_add(&target->path, operand);
        text_add(&target->title, operand);
        return true;
    }
    long long pid = strtoll(operand, NULL, 10);
    if (pid <= 0 || pid > INT32_MAX) {
        return error_set(error, "there is no process with pid %s", operand);
    }
    text_format(&target->title, "pid %lld", pid);
    return find_open_trace(target, (pid_t)pid) || find_mapped_trace(target, (pid_t)pid) ||
           attach(target, (pid_t)pid, error);
}

struct path_list target_list_files(struct target *target) {
    const char *path = text_string(&target->path);
    struct path_list files = {0};
    if (!family_add_unjoined(&files, path)) {
        VECTOR_PUSH(&files.paths, memory_copy_text(path));
        family_add_descendants(&files, path);
    }
    return files;
}

void target_close(struct target *target) {
    if (target->socket >= 0) {
        close(target->socket);
    }
    if (target->file >= 0) {
        close(target->file);
    }
    text_free(&target->path);
    text_free(&target->title);
}
