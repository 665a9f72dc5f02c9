/* The files that a recorded program's processes write beside the reserved path, as STEM.PID.etch.
 * They are known by the family id in their headers, so no other trace is taken for one. */
#ifndef ETCH_CLI_SESSION_PARTS_H
#define ETCH_CLI_SESSION_PARTS_H

#include "base/text.h"
#include "base/warnings.h"
#include "cli/session/child.h"

struct part {
    struct text path;
    pid_t pid;
    uint64_t length_bytes;
    bool is_live;
    bool has_events;
};

struct parts {
    uint64_t family_id;
    int64_t start_s; /* Unix time */
    VECTOR(struct part) list;
    size_t eventful_count;
    VECTOR(char *) snapshots; /* the paths of those that its triggers left */
};

/* Sets the variable that gives the program its family id. `path` is the reserved one. */
void parts_begin(struct parts *parts, const char *path);
/* Once the program has ended. It stores in each part how its process ended, where that is known. */
bool parts_find(struct parts *parts, const char *path, struct child *child,
                struct warnings *warnings, struct error *error);
/* How many had events. One has several parts if it called exec, or has two copies of the library.
 */
size_t parts_count_processes(const struct parts *parts);
/* Once they have been joined. Those that are still being written stay, with a warning. */
void parts_remove(const struct parts *parts, const char *joined_name, struct warnings *warnings);
void parts_free(struct parts *parts);

#endif
