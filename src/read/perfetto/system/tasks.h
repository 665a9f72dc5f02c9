/* The kernel's tasks. Its events name a thread by the tid alone, and other packets, earlier or
 * later, tell its process and name. Start with `tracks` set, and the rest zero. */
#ifndef ETCH_READ_PERFETTO_SYSTEM_TASKS_H
#define ETCH_READ_PERFETTO_SYSTEM_TASKS_H

#include "read/perfetto/state/tracks.h"

struct task {
    int64_t pid; /* or UNKNOWN */
    string_id name;
    string_id process_name;
    track_id described; /* a thread of the catalog that has this tid, or NONE */
};

struct tasks {
    struct tracks *tracks;
    VECTOR(struct task) list;
    struct map by_tid;
};

/* `tag` is PACKET_PROCESS_TREE or PACKET_TASK_TREE. Fails at damage. */
bool tasks_read_tree(struct tasks *tasks, uint64_t tag, struct wire tree);
void tasks_name(struct tasks *tasks, int64_t tid, struct wire name);
/* What a program says of itself may be a pid of its namespace, so the kernel's word replaces it. */
void tasks_suggest_pid(struct tasks *tasks, int64_t tid, int64_t pid);
/* Call it once the whole file is read, before the next. */
void tasks_settle(struct tasks *tasks);
/* Finds or adds the catalog's thread. `pid` may be UNKNOWN; if nothing else tells it, it is 0. */
track_id tasks_thread(struct tasks *tasks, int64_t pid, int64_t tid);
void tasks_free(struct tasks *tasks);

#endif
