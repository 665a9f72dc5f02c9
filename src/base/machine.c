#include "base/machine.h"

#include <sched.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

/* Lowers `*bytes` to the number in the file, if it exists and holds one. */
static void lower_to_limit(size_t *bytes, const char *folder, const char *group, const char *name) {
    char path[1024];
    snprintf(path, sizeof path, "%s%s/%s", folder, group, name);
    FILE *file = fopen(path, "re");
    if (!file) {
        return;
    }
    char line[32];
    size_t limit = fgets(line, sizeof line, file) ? strtoull(line, NULL, 10) : 0;
    if (limit > 0 && limit < *bytes) {
        *bytes = limit;
    }
    fclose(file);
}

/* A limit on any ancestor of this process's cgroup binds it too. */
static void lower_to_cgroup_limits(size_t *bytes) {
    FILE *file = fopen("/proc/self/cgroup", "re");
    if (!file) {
        return;
    }
    char line[768];
    while (fgets(line, sizeof line, file)) {
        char *group = strchr(line, '/');
        if (!group || (strncmp(line, "0::", 3) != 0 && !strstr(line, "memory"))) {
            continue;
        }
        for (char *end = strchrnul(group, '\n'); end; end = strrchr(group, '/')) {
            *end = '\0';
            lower_to_limit(bytes, "/sys/fs/cgroup", group, "memory.max");
            lower_to_limit(bytes, "/sys/fs/cgroup/memory", group, "memory.limit_in_bytes");
        }
    }
    fclose(file);
}

size_t machine_memory_bytes(void) {
    size_t bytes = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
    lower_to_cgroup_limits(&bytes);
    return bytes;
}

struct process_limit machine_process_limit(void) {
    struct process_limit least = {SIZE_MAX, NULL};
    struct rlimit limit;
    if (getrlimit(RLIMIT_DATA, &limit) == 0 && limit.rlim_cur < least.bytes) {
        least = (struct process_limit){limit.rlim_cur, "ulimit -d"};
    }
    if (getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur < least.bytes) {
        least = (struct process_limit){limit.rlim_cur, "ulimit -v"};
    }
    return least;
}

size_t machine_core_count(void) {
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (size_t)CPU_COUNT(&cores) : 1;
}

int64_t machine_monotonic_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}
