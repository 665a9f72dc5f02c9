#include "queue.h"

#include <etch/etch.h>

#include <pthread.h>

enum {
    CAPACITY = 16
};

/* The lock guards all that follows it. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t has_room = PTHREAD_COND_INITIALIZER;
static pthread_cond_t has_jobs = PTHREAD_COND_INITIALIZER;
static struct job jobs[CAPACITY];
static int first;
static int length;
static bool is_closed;

int queue_wait_for_room(void) {
    pthread_mutex_lock(&lock);
    while (length > CAPACITY / 2) {
        pthread_cond_wait(&has_room, &lock);
    }
    int room = CAPACITY - length;
    pthread_mutex_unlock(&lock);
    return room;
}

void queue_push(struct job job) {
    pthread_mutex_lock(&lock);
    jobs[(first + length++) % CAPACITY] = job;
    ETCH_COUNTER("queue", "queue length", length);
    pthread_mutex_unlock(&lock);
    pthread_cond_signal(&has_jobs);
}

void queue_close(void) {
    pthread_mutex_lock(&lock);
    is_closed = true;
    pthread_mutex_unlock(&lock);
    pthread_cond_broadcast(&has_jobs);
}

bool queue_pop(struct job *job) {
    pthread_mutex_lock(&lock);
    while (length == 0 && !is_closed) {
        pthread_cond_wait(&has_jobs, &lock);
    }
    bool has_job = length > 0;
    if (has_job) {
        *job = jobs[first];
        first = (first + 1) % CAPACITY;
        length--;
        ETCH_COUNTER("queue", "queue length", length);
    }
    if (length == CAPACITY / 2) {
        pthread_cond_signal(&has_room);
    }
    pthread_mutex_unlock(&lock);
    return has_job;
}
