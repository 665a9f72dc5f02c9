#include "base/parallel.h"

#include "base/machine.h"

#include <pthread.h>
#include <stdatomic.h>

enum {
    STACK_BYTES = 512 << 10 /* stacks count against the limits on data and address space */
};

struct job {
    parallel_task *task;
    void *context;
    size_t task_count;
    atomic_size_t next_task;
};

struct worker {
    struct job *job;
    size_t number;
    pthread_t thread;
};

static void *work(void *argument) {
    const struct worker *worker = argument;
    struct job *job = worker->job;
    for (size_t task; (task = atomic_fetch_add(&job->next_task, 1)) < job->task_count;) {
        job->task(job->context, worker->number, task);
    }
    return NULL;
}

size_t parallel_worker_count(void) {
    size_t count = machine_core_count();
    return count < PARALLEL_MOST_WORKERS ? count : PARALLEL_MOST_WORKERS;
}

void parallel_run(size_t worker_count, size_t task_count, parallel_task *task, void *context) {
    struct job job = {task, context, task_count, 0};
    struct worker workers[PARALLEL_MOST_WORKERS] = {{.job = &job}};
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    size_t started = 1;
    for (; started < worker_count && started < task_count; started++) {
        workers[started] = (struct worker){.job = &job, .number = started};
        if (pthread_create(&workers[started].thread, &attributes, work, &workers[started]) != 0) {
            break;
        }
    }
    pthread_attr_destroy(&attributes);
    work(&workers[0]);
    for (size_t i = 1; i < started; i++) {
        pthread_join(workers[i].thread, NULL);
    }
}
