/* The traces in a directory, each read by itself as one run of a program. */
#ifndef ETCH_CLI_INFO_RUNS_H
#define ETCH_CLI_INFO_RUNS_H

#include "cli/invocation.h"
#include "read/load.h"

struct listed_run {
    const char *path;
    int64_t unix_start_ns; /* UNKNOWN if the trace does not tell */
    int64_t order_ns;      /* that, or else when the file was last changed */
    int64_t duration_ns;
    struct source source;
    uint64_t spans;
    struct text ending;
    struct text open_span; /* the newest that was open at the end */
};

struct run_list {
    VECTOR(struct listed_run) runs; /* newest first */
};

/* The list borrows the paths. A file that cannot be read is a warning, unless none can. */
bool run_list_read(struct run_list *list, const struct path_list *files,
                   struct invocation *invocation);
void run_list_print(struct run_list *list);
/* Writes the member "runs". */
void run_list_write_json(struct run_list *list, struct json_writer *json);
void run_list_free(struct run_list *list);

#endif
