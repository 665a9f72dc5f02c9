#include "read/perfetto/system/tasks.h"

#include "format/perfetto_system.h"

static struct task *find_task(struct tasks *tasks, int64_t tid) {
    uint32_t *index = map_place(&tasks->by_tid, (uint64_t)tid, 0);
    if (*index == MAP_ABSENT) {
        *index = (uint32_t)tasks->list.count;
        VECTOR_PUSH(&tasks->list, (struct task){.pid = UNKNOWN, .described = NONE});
    }
    return &tasks->list.items[*index];
}

void tasks_name(struct tasks *tasks, int64_t tid, struct wire name) {
    if (wire_length(name) > 0) {
        find_task(tasks, tid)->name = wire_intern(name, &tasks->tracks->catalog->strings);
    }
}

void tasks_suggest_pid(struct tasks *tasks, int64_t tid, int64_t pid) {
    struct task *task = find_task(tasks, tid);
    if (task->pid == UNKNOWN) {
        task->pid = pid;
    }
}

static void read_process(struct tasks *tasks, struct wire process) {
    int64_t pid = (int64_t)wire_number(process, TREE_PROCESS_PID);
    struct task *task = find_task(tasks, pid);
    task->pid = pid;
    task->process_name =
        wire_intern(wire_bytes(process, TREE_PROCESS_COMMAND), &tasks->tracks->catalog->strings);
}

static void read_thread(struct tasks *tasks, bool is_generic, struct wire thread) {
    int64_t tid = (int64_t)wire_number(thread, TREE_THREAD_TID);
    find_task(tasks, tid)->pid =
        (int64_t)wire_number(thread, is_generic ? TREE_TASK_PID : TREE_THREAD_PID);
    tasks_name(tasks, tid, wire_bytes(thread, is_generic ? TREE_TASK_NAME : TREE_THREAD_NAME));
}

bool tasks_read_tree(struct tasks *tasks, uint64_t tag, struct wire tree) {
    struct field field;
    while (wire_next(&tree, &field)) {
        if (field.tag == TREE_PROCESS) {
            read_process(tasks, field_bytes(&field));
        } else if (field.tag == TREE_THREAD) {
            read_thread(tasks, tag == PACKET_TASK_TREE, field_bytes(&field));
        }
    }
    return wire_is_finished(tree);
}

static void name_from_tasks(struct tasks *tasks, track_id id) {
    struct catalog *catalog = tasks->tracks->catalog;
    struct track *thread = catalog_track(catalog, id);
    struct process *process = &catalog->processes.items[thread->process];
    if (!thread->name) {
        thread->name = find_task(tasks, thread->tid.number)->name;
    }
    if (!process->name) {
        process->name = find_task(tasks, process->pid.number)->process_name;
    }
}

void tasks_settle(struct tasks *tasks) {
    const struct tracks *tracks = tasks->tracks;
    for (size_t i = 0; i < tracks->entries.count; i++) {
        const struct track_entry *entry = &tracks->entries.items[i];
        if (entry->role == ROLE_THREAD) {
            int64_t tid = catalog_track(tracks->catalog, entry->track)->tid.number;
            find_task(tasks, tid)->described = entry->track;
            name_from_tasks(tasks, entry->track);
        }
    }
}

track_id tasks_thread(struct tasks *tasks, int64_t pid, int64_t tid) {
    const struct task *task = find_task(tasks, tid);
    pid = pid == UNKNOWN ? task->pid : pid;
    if (pid == UNKNOWN && task->described != NONE) {
        return task->described;
    }
    process_id process = tracks_process(tasks->tracks, pid == UNKNOWN ? 0 : pid);
    track_id thread = tracks_thread(tasks->tracks, process, tid);
    name_from_tasks(tasks, thread);
    return thread;
}

void tasks_free(struct tasks *tasks) {
    VECTOR_FREE(&tasks->list);
    map_free(&tasks->by_tid);
}
