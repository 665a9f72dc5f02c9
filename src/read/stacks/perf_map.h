/* Names generated code from /tmp/perf-PID.map, which JIT compilers write on request. Each line is a
 * start and a size in hexadecimal, and a name. */
#ifndef ETCH_READ_STACKS_PERF_MAP_H
#define ETCH_READ_STACKS_PERF_MAP_H

#include "format/stacks.h"

struct perf_map;

/* NULL if there is none, or if it may be that of another process with the same pid. */
struct perf_map *perf_map_open(const struct stacks_module *module, const char *path);
/* NULL if no line names the address. Where an address was used again, the last line counts. */
const char *perf_map_find(const struct perf_map *map, uint64_t address);
void perf_map_close(struct perf_map *map);

#endif
