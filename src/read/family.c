#include "read/family.h"

#include "base/sort.h"
#include "format/files/path.h"
#include "format/files/status.h"

#include <sys/stat.h>

struct member {
    char *path;
    struct file_header header; /* zeroes if the file is no trace */
    int64_t created_ns;        /* or 0 */
    bool is_empty;
    bool is_live;
    bool is_reserved; /* it is locked, and not by a session that writes it */
};

typedef VECTOR(struct member) member_vector;

/* Opening anything but a plain file could block, or disturb a device. */
static struct member member_read(const char *path) {
    struct member member = {0};
    struct statx status = {0};
    statx(AT_FDCWD, path, 0, STATX_TYPE | STATX_SIZE | STATX_BTIME, &status);
    int descriptor = S_ISREG(status.stx_mode) ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
    if (descriptor >= 0) {
        member.created_ns = status.stx_btime.tv_sec * 1000000000 + status.stx_btime.tv_nsec;
        member.is_empty = status.stx_size == 0;
        bool is_locked = flock(descriptor, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
        member.is_live = trace_is_live(descriptor, &member.header);
        member.is_reserved =
            is_locked && !(member.is_live && trace_shows_life(descriptor, &member.header));
        close(descriptor);
    }
    return member;
}

static bool member_before(const void *a, const void *b, const void *context) {
    (void)context;
    return strverscmp(((const struct member *)a)->path, ((const struct member *)b)->path) < 0;
}

/* The processes' traces in the folder of `path`, in order of name. Version 1 has no families. */
static member_vector members_beside(const char *path) {
    member_vector members = {0};
    struct trace_folder folder;
    trace_folder_open(&folder, path, trace_path_folder_length(path));
    while (trace_folder_next(&folder)) {
        const char *found = folder.path.text;
        if (trace_path_stem_length(found) == strlen(found)) {
            continue;
        }
        struct member member = member_read(found);
        if (member.header.family_id && member.header.state != FILE_SNAPSHOT) {
            member.path = memory_copy_text(found);
            VECTOR_PUSH(&members, member);
        }
    }
    VECTOR_SORT(&members, member_before, NULL);
    return members;
}

static void members_free(member_vector *members) {
    for (size_t i = 0; i < members->count; i++) {
        memory_free(members->items[i].path);
    }
    VECTOR_FREE(members);
}

/* `etch record` puts the checksum of its output's path in the family id. Files of an earlier run
 * may have that too, so the run is that of the newest file. It must be live, or else newer than an
 * empty output. Returns 0 if there is none. */
static uint64_t family_recording_to(const member_vector *members, const struct member *output,
                                    const char *real_path) {
    const struct member *newest = NULL;
    for (size_t i = 0; i < members->count; i++) {
        const struct member *member = &members->items[i];
        bool may_be_part = (output->is_reserved && member->is_live) ||
                           (output->is_empty && member->created_ns >= output->created_ns);
        if (may_be_part && !member->is_reserved &&
            (uint32_t)member->header.family_id == checksum(real_path, strlen(real_path)) &&
            (!newest || member->created_ns > newest->created_ns)) {
            newest = member;
        }
    }
    return newest ? newest->header.family_id : 0;
}

static bool add_parts(struct path_list *list, const char *path, const struct member *output) {
    char real_path[PATH_MAX];
    if (!(output->is_reserved || output->is_empty) || !realpath(path, real_path)) {
        return false;
    }
    member_vector members = members_beside(real_path);
    uint64_t family_id = family_recording_to(&members, output, real_path);
    for (size_t i = 0; i < members.count; i++) {
        if (members.items[i].header.family_id == family_id) {
            VECTOR_PUSH(&list->paths, memory_copy_text(members.items[i].path));
        }
    }
    members_free(&members);
    return family_id != 0;
}

bool family_add_unjoined(struct path_list *list, const char *path) {
    struct member output = member_read(path);
    return add_parts(list, path, &output);
}

bool family_is_placeholder(const char *path) {
    struct member output = member_read(path);
    struct path_list parts = {0};
    bool is_one = (output.is_reserved && output.is_empty) || add_parts(&parts, path, &output);
    path_list_free(&parts);
    return is_one;
}

void family_add_descendants(struct path_list *list, const char *path) {
    struct member root = member_read(path);
    char real_path[PATH_MAX];
    if (!root.is_live || !realpath(path, real_path)) {
        return;
    }
    member_vector members = members_beside(real_path);
    VECTOR(uint32_t) parents = {0};
    VECTOR_PUSH(&parents, root.header.pid);
    for (size_t next = 0; next < parents.count; next++) {
        for (size_t i = 0; i < members.count; i++) {
            struct member *member = &members.items[i];
            if (member->path && member->header.family_id == root.header.family_id &&
                member->header.parent_pid == parents.items[next] &&
                member->header.stream_id != root.header.stream_id) {
                VECTOR_PUSH(&parents, member->header.pid);
                VECTOR_PUSH(&list->paths, member->path);
                member->path = NULL;
            }
        }
    }
    VECTOR_FREE(&parents);
    members_free(&members);
}

bool family_find_head(const char *path, struct text *head) {
    uint64_t family_id = member_read(path).header.family_id;
    const char *name = path + trace_path_folder_length(path);
    const char *stem_end = path + trace_path_stem_length(path);
    size_t start = head->count;
    for (const char *dot = name; family_id && (dot = strchr(dot, '.')) && dot < stem_end; dot++) {
        text_format(head, "%.*s" TRACE_ENDING, (int)(dot - path), path);
        if (member_read(text_string(head) + start).header.family_id == family_id) {
            return true;
        }
        head->count = start;
    }
    return false;
}
