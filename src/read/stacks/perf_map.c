#include "read/stacks/perf_map.h"

#include "base/string_pool.h"
#include "read/stacks/range_table.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

struct perf_map {
    struct string_pool names;
    struct range_table ranges;
};

static bool is_from_this_boot(const struct stacks_module *module) {
    char id[STACKS_ID_MOST_BYTES] = "";
    FILE *file = fopen("/proc/sys/kernel/random/boot_id", "re");
    if (!file) {
        return module->identity_bytes == 0;
    }
    size_t length = fread(id, 1, sizeof id, file);
    fclose(file);
    return length >= module->identity_bytes &&
           memcmp(id, module->identity, module->identity_bytes) == 0;
}

/* Anyone can leave a file in /tmp, and nothing removes an old process's. */
static bool is_of_process(const struct stacks_module *module, const char *path) {
    int length = 0;
    sscanf(path, "/tmp/perf-%*[0-9].map%n", &length);
    struct stat status;
    return length > 0 && path[length] == '\0' && lstat(path, &status) == 0 &&
           S_ISREG(status.st_mode) && (status.st_uid == module->user || status.st_uid == 0) &&
           status.st_mtime >= module->time_s && is_from_this_boot(module);
}

static void read_line(struct perf_map *map, const char *line) {
    char *after_start;
    char *name;
    uint64_t start = strtoull(line, &after_start, 16);
    uint64_t bytes = strtoull(after_start, &name, 16);
    name += strspn(name, " \t");
    size_t length = strcspn(name, "\r\n");
    if (length > 0) {
        range_table_add(&map->ranges, start, start + bytes,
                        string_intern(&map->names, name, length),
                        (int64_t)map->ranges.ranges.count);
    }
}

struct perf_map *perf_map_open(const struct stacks_module *module, const char *path) {
    FILE *file = is_of_process(module, path) ? fopen(path, "re") : NULL;
    if (!file) {
        return NULL;
    }
    struct perf_map *map = memory_allocate(1, sizeof *map);
    char *line = NULL;
    size_t capacity = 0;
    while (getline(&line, &capacity, file) > 0) {
        read_line(map, line);
    }
    free(line);
    fclose(file);
    range_table_sort(&map->ranges);
    return map;
}

const char *perf_map_find(const struct perf_map *map, uint64_t address) {
    const struct address_range *range = range_table_find(&map->ranges, address);
    return range ? string_text(&map->names, (string_id)range->value) : NULL;
}

void perf_map_close(struct perf_map *map) {
    if (!map) {
        return;
    }
    string_pool_free(&map->names);
    range_table_free(&map->ranges);
    memory_free(map);
}
