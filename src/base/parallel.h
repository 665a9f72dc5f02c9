/* Shares out a list of tasks among the cores. */
#ifndef ETCH_BASE_PARALLEL_H
#define ETCH_BASE_PARALLEL_H

#include <stddef.h>

enum {
    PARALLEL_MOST_WORKERS = 32
};

/* Workers are numbered from 0, which is the caller's thread. Each does one task at a time. */
typedef void parallel_task(void *context, size_t worker, size_t task);

/* One for each core that the process may use, up to PARALLEL_MOST_WORKERS. */
size_t parallel_worker_count(void);
/* Returns when every task is done, also if no thread can be started. */
void parallel_run(size_t worker_count, size_t task_count, parallel_task *task, void *context);

#endif
