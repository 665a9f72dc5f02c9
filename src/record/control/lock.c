#include "record/control/lock.h"

#include <pthread.h>
#include <time.h>

enum {
    EXIT_PATIENCE_S = 5,
    TURN_NS = 100000
};

static pthread_mutex_t control_mutex = PTHREAD_MUTEX_INITIALIZER;

static int control_waiters;

RARE void control_lock(void) {
    FETCH_ADD(&control_waiters, 1);
    pthread_mutex_lock(&control_mutex);
    FETCH_ADD(&control_waiters, -1);
}

RARE void control_lock_last(void) {
    if (LOAD(&control_waiters) > 0) {
        nanosleep(&(struct timespec){0, TURN_NS}, NULL);
    }
    pthread_mutex_lock(&control_mutex);
}

bool control_lock_if_free(void) {
    return pthread_mutex_trylock(&control_mutex) == 0;
}

RARE bool control_lock_at_exit(void) {
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += EXIT_PATIENCE_S;
    FETCH_ADD(&control_waiters, 1);
    bool is_locked = pthread_mutex_timedlock(&control_mutex, &deadline) == 0;
    FETCH_ADD(&control_waiters, -1);
    return is_locked;
}

void control_unlock(void) {
    pthread_mutex_unlock(&control_mutex);
}

void control_unlock_after_fork(void) {
    control_waiters = 0;
    control_unlock();
}
