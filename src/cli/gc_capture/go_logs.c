/* A line gives its cycle's start in whole milliseconds since the runtime's own start, and arrives
 * just after the cycle's end. So each line gives a latest time for the runtime's start, and the
 * earliest of those is very near the truth. No line names its process. */
#include "cli/gc_capture/go_logs.h"

#include "base/arena.h"
#include "base/vector.h"
#include "cli/gc_capture/runtimes.h"
#include "format/gc_capture.h"
#include "read/gc_log/log_text.h"

#include <fcntl.h>
#include <glob.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

struct go_cycle {
    int64_t number;
    int64_t uptime_ns;
    int64_t latest_start_ns;
    const char *figures; /* the line after its time */
};

struct go_process {
    pid_t pid;
    int64_t start_ns;
    VECTOR(struct go_cycle) cycles;
};

struct go_logs {
    const char *marker;
    struct stat pipe;
    struct arena texts;
    VECTOR(struct go_process) processes;
};

struct go_logs *go_logs_create(const char *marker, int pipe) {
    struct go_logs *logs = memory_allocate(1, sizeof *logs);
    logs->marker = marker;
    fstat(pipe, &logs->pipe);
    return logs;
}

static bool is_known(const struct go_logs *logs, pid_t pid) {
    for (size_t i = 0; i < logs->processes.count; i++) {
        if (logs->processes.items[i].pid == pid) {
            return true;
        }
    }
    return false;
}

/* The oldest Go process that writes to the pipe and has had no line yet; or 0 if it has gone. */
static pid_t find_new_writer(const struct go_logs *logs) {
    glob_t found = {0};
    glob("/proc/[0-9]*", GLOB_NOSORT, NULL, &found);
    pid_t writer = 0;
    for (size_t i = 0; i < found.gl_pathc && !writer; i++) {
        pid_t pid = (pid_t)strtol(found.gl_pathv[i] + strlen("/proc/"), NULL, 10);
        char path[64];
        struct stat status;
        snprintf(path, sizeof path, "/proc/%d/fd/%d", pid, STDERR_FILENO);
        bool has_pipe = stat(path, &status) == 0 && status.st_ino == logs->pipe.st_ino &&
                        status.st_dev == logs->pipe.st_dev;
        snprintf(path, sizeof path, "/proc/%d/exe", pid);
        writer = has_pipe && !is_known(logs, pid) && is_go_executable(path) ? pid : 0;
    }
    globfree(&found);
    return writer;
}

/* Of the processes whose next cycle this could be, the one whose start fits best. */
static struct go_process *process_of(struct go_logs *logs, const struct go_cycle *cycle) {
    int64_t start_ns = cycle->latest_start_ns - cycle->uptime_ns;
    struct go_process *best = NULL;
    for (size_t i = 0; i < logs->processes.count; i++) {
        struct go_process *process = &logs->processes.items[i];
        if (VECTOR_LAST(&process->cycles)->number < cycle->number &&
            (!best || llabs(process->start_ns - start_ns) < llabs(best->start_ns - start_ns))) {
            best = process;
        }
    }
    if (!best) {
        struct go_process process = {.pid = find_new_writer(logs), .start_ns = start_ns};
        VECTOR_PUSH(&logs->processes, process);
        best = VECTOR_LAST(&logs->processes);
    }
    best->start_ns = start_ns < best->start_ns ? start_ns : best->start_ns;
    return best;
}

void go_logs_add(struct go_logs *logs, const char *line, int64_t arrival_ns) {
    struct go_cycle cycle = {.latest_start_ns = arrival_ns};
    if (!take_text(&line, "gc ") || !take_count(&line, &cycle.number) || !take_text(&line, " @") ||
        !take_seconds(&line, &cycle.uptime_ns)) {
        return; /* two processes wrote at once; the gap in the numbers will be warned of */
    }
    cycle.figures = arena_copy_text(&logs->texts, line, strlen(line));
    take_through(&line, "%: ");
    for (int64_t ns; take_milliseconds(&line, &ns); take_text(&line, "+")) {
        cycle.latest_start_ns -= ns;
    }
    struct go_process *process = process_of(logs, &cycle);
    VECTOR_PUSH(&process->cycles, cycle);
}

static void write_log(const struct go_process *process, const char *path) {
    int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    FILE *log = descriptor < 0 ? NULL : fdopen(descriptor, "w");
    if (!log) {
        return;
    }
    fprintf(log, GC_CAPTURE_ALIVE "%" PRId64 "\n", process->start_ns);
    for (size_t i = 0; i < process->cycles.count; i++) {
        const struct go_cycle *cycle = &process->cycles.items[i];
        int64_t start_ns = process->start_ns + cycle->uptime_ns + MILLISECOND_NS / 2;
        start_ns = start_ns < cycle->latest_start_ns ? start_ns : cycle->latest_start_ns;
        fprintf(log, "gc %" PRId64 " @%" PRId64 ".%09" PRId64 "%s", cycle->number,
                start_ns / SECOND_NS, start_ns % SECOND_NS, cycle->figures);
    }
    fclose(log);
}

void go_logs_finish(struct go_logs *logs) {
    bool is_awaited = access(logs->marker, F_OK) == 0;
    for (size_t i = 0; i < logs->processes.count; i++) {
        struct go_process *process = &logs->processes.items[i];
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s-go-%d.%zu.log", logs->marker, process->pid, i);
        if (is_awaited) {
            write_log(process, path);
        }
        VECTOR_FREE(&process->cycles);
    }
    VECTOR_FREE(&logs->processes);
    arena_free(&logs->texts);
    memory_free(logs);
}
