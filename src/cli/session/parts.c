#include "cli/session/parts.h"

#include "base/map.h"
#include "format/files/claim.h"
#include "format/settings.h"

#include <dirent.h>
#include <inttypes.h>
#include <sys/random.h>
#include <sys/wait.h>

#define DIGITS "0123456789"

enum {
    /* A process that was killed with the program lets go of its file a little later. */
    PAUSE_US = 5000,
    PAUSES_FOR_RUNNING = 40,
    PAUSES_FOR_ENDING = 2000,
};

void parts_begin(struct parts *parts, const char *path) {
    uint32_t random = (uint32_t)getpid();
    (void)!getrandom(&random, sizeof random, 0);
    *parts = (struct parts){
        .family_id = (uint64_t)(random | 1) << 32 | checksum(path, strlen(path)),
        .start_s = time(NULL),
    };
    char text[24];
    snprintf(text, sizeof text, "%" PRIx64, parts->family_id);
    setenv(FAMILY_VARIABLE, text, 1);
}

/* The PID of ".PID.etch" or ".PID-N.etch", or 0. */
static long pid_in_suffix(const char *suffix) {
    if (*suffix++ != '.' || strspn(suffix, DIGITS) == 0) {
        return 0;
    }
    const char *rest = suffix + strspn(suffix, DIGITS);
    if (*rest == '-') {
        rest += 1 + strspn(rest + 1, DIGITS);
    }
    return strcmp(rest, TRACE_ENDING) == 0 ? strtol(suffix, NULL, 10) : 0;
}

/* Format version 1 has no family id, so there a part is a file of its own pid that is new. */
static bool is_own_part(const struct parts *parts, long pid, int descriptor,
                        const struct file_header *header) {
    struct stat status;
    if (header->pid != pid || header->state == FILE_SNAPSHOT) {
        return false;
    }
    return header->version == 1
               ? fstat(descriptor, &status) == 0 && status.st_ctime >= parts->start_s
               : header->family_id == parts->family_id;
}

/* Returns whether it is live even so. `*pauses` counts over all parts. */
static bool await_release(int descriptor, struct file_header *header, int *pauses) {
    while (trace_is_live(descriptor, header)) {
        struct file_header process = {.pid = header->pid};
        if (*pauses >= (process_describe(&process) ? PAUSES_FOR_RUNNING : PAUSES_FOR_ENDING)) {
            return true;
        }
        usleep(PAUSE_US);
        ++*pauses;
    }
    return false;
}

/* A process lets go of its files just before its parent can hear of its end. */
static int find_end(struct child *child, pid_t pid, int *pauses) {
    int status;
    siginfo_t unused;
    struct file_header process = {.pid = (uint32_t)pid};
    while ((status = child_find_end(child, pid)) < 0 && *pauses < PAUSES_FOR_ENDING &&
           waitid(P_PID, (id_t)pid, &unused, WEXITED | WNOHANG | WNOWAIT) == 0 &&
           !process_describe(&process)) {
        usleep(PAUSE_US);
        ++*pauses;
    }
    return status;
}

static int store_ending(int descriptor, struct file_header *header, int wait_status) {
    if (wait_status >= 0 && header->ending == FILE_ENDING_UNKNOWN) {
        header->ending = WIFSIGNALED(wait_status) ? FILE_ENDING_SIGNALED : FILE_ENDING_EXITED;
        header->exit_status =
            WIFSIGNALED(wait_status) ? WTERMSIG(wait_status) : WEXITSTATUS(wait_status);
    }
    header->ending = trace_ending(descriptor, header);
    return header->version == 1 ? 0 : trace_write_header(descriptor, header);
}

/* A shell that only loads the library, and then calls exec, must not pass for a crash. */
static bool has_events(int descriptor, const struct file_header *header) {
    struct block_header block;
    for (uint64_t offset = BLOCK_BYTES; offset < header->length_bytes; offset += BLOCK_BYTES) {
        if (pread(descriptor, &block, sizeof block, (off_t)offset) != sizeof block ||
            claim_state(block.claim) != BLOCK_NAMES) {
            return true;
        }
    }
    return header->dropped > 0 || header->left_out > 0;
}

struct part_search {
    struct parts *parts;
    struct child *child;
    struct warnings *warnings;
    int pauses;
};

/* False for what is no part, which is left alone. */
static bool inspect_part(struct part_search *search, struct part *part, long pid) {
    const char *path = text_string(&part->path);
    int descriptor = trace_open(path);
    if (descriptor < 0) {
        if (descriptor != -ENOENT && descriptor != -ELOOP && descriptor != -EISDIR) {
            warnings_note(search->warnings, "not_joined",
                          "%s: open: %s; if it is the program's, its events are only there", path,
                          strerror(-descriptor));
        }
        return false;
    }
    struct file_header header;
    bool is_part = trace_read_header(descriptor, 0, &header) &&
                   is_own_part(search->parts, pid, descriptor, &header);
    part->is_live = is_part && await_release(descriptor, &header, &search->pauses);
    if (is_part && !part->is_live && trace_read_header(descriptor, 0, &header)) {
        int result =
            store_ending(descriptor, &header, find_end(search->child, (pid_t)pid, &search->pauses));
        if (result != 0) {
            warnings_note(search->warnings, "ending_not_stored",
                          "%s: pwrite: %s; the trace does not say how the process ended", path,
                          strerror(-result));
        }
    }
    part->pid = (pid_t)pid;
    part->has_events = is_part && has_events(descriptor, &header);
    part->length_bytes = is_part ? header.length_bytes : 0;
    close(descriptor);
    return is_part;
}

static bool is_own_snapshot(const struct parts *parts, const char *path) {
    int descriptor = strstr(path_last_part(path), ".trigger-") ? trace_open(path) : -1;
    if (descriptor < 0) {
        return false;
    }
    struct file_header header;
    bool is_own = trace_read_header(descriptor, 0, &header) && header.state == FILE_SNAPSHOT &&
                  header.version > 1 && header.family_id == parts->family_id;
    close(descriptor);
    return is_own;
}

bool parts_find(struct parts *parts, const char *path, struct child *child,
                struct warnings *warnings, struct error *error) {
    struct part_search search = {parts, child, warnings, 0};
    struct text folder = {0};
    text_append(&folder, path, trace_path_folder_length(path));
    const char *stem = path + folder.count;
    size_t length = trace_path_stem_length(path) - folder.count;
    struct dirent **entries = NULL;
    int count = scandir(text_string(&folder), &entries, NULL, versionsort);
    if (count < 0) {
        error_set(error, "%s: cannot be listed: %s", text_string(&folder), strerror(errno));
    }
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        long pid = strncmp(name, stem, length) == 0 ? pid_in_suffix(name + length) : 0;
        struct part part = {0};
        text_format(&part.path, "%s%s", text_string(&folder), name);
        if (pid > 0 && inspect_part(&search, &part, pid)) {
            VECTOR_PUSH(&parts->list, part);
            parts->eventful_count += part.has_events;
        } else {
            if (is_own_snapshot(parts, text_string(&part.path))) {
                VECTOR_PUSH(&parts->snapshots, memory_copy_text(text_string(&part.path)));
            }
            text_free(&part.path);
        }
        free(entries[i]);
    }
    free(entries);
    text_free(&folder);
    return count >= 0;
}

size_t parts_count_processes(const struct parts *parts) {
    struct map pids = {0};
    for (size_t i = 0; i < parts->list.count; i++) {
        if (parts->list.items[i].has_events) {
            map_add(&pids, (uint64_t)parts->list.items[i].pid, 0);
        }
    }
    size_t count = pids.count;
    map_free(&pids);
    return count;
}

void parts_remove(const struct parts *parts, const char *joined_name, struct warnings *warnings) {
    for (size_t i = 0; i < parts->list.count; i++) {
        struct part *part = &parts->list.items[i];
        if (part->is_live) {
            warnings_note(warnings, "still_running",
                          "a process outlived the program, and goes on recording to %s; %s has "
                          "its events so far",
                          text_string(&part->path), joined_name);
        } else {
            unlink(text_string(&part->path));
        }
    }
}

void parts_free(struct parts *parts) {
    for (size_t i = 0; i < parts->list.count; i++) {
        text_free(&parts->list.items[i].path);
    }
    VECTOR_FREE(&parts->list);
    for (size_t i = 0; i < parts->snapshots.count; i++) {
        memory_free(parts->snapshots.items[i]);
    }
    VECTOR_FREE(&parts->snapshots);
}
