/* A thread that turns jobs into compressed pages until the queue is closed. */
#ifndef SERVER_WORKER_H
#define SERVER_WORKER_H

#include <pthread.h>
#include <stdint.h>

struct worker {
    pthread_t thread;
    int number;
    uint64_t sent_bytes; /* to be read once the thread has ended */
};

/* A thread's start routine; the argument is its struct worker. */
void *worker_run(void *argument);

#endif
