/* Programs whose state `etch info` and `etch top` must tell.
 *
 *   live_troubled deadlock   two threads take two locks in opposite orders
 *   live_troubled workers    forks two workers, which wait for the end of standard input
 */
#include <etch/etch.h>

#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static pthread_mutex_t locks[2] = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER};
static pthread_barrier_t both_hold_one;

static void say_ready(void) {
    puts("ready");
    fflush(stdout);
}

static void take_both_locks(int first) {
    pthread_mutex_lock(&locks[first]);
    pthread_barrier_wait(&both_hold_one);
    pthread_mutex_lock(&locks[1 - first]);
}

static void *compact(void *unused) {
    etch_thread_name("janitor");
    ETCH_SCOPE("app", "compact");
    take_both_locks(1);
    return unused;
}

static void deadlock(void) {
    etch_thread_name("main");
    ETCH_ASYNC_BEGIN("app", "job", 1, "user", "u7");
    ETCH_SCOPE("app", "lookup");
    pthread_barrier_init(&both_hold_one, NULL, 2);
    pthread_t janitor;
    pthread_create(&janitor, NULL, compact, NULL);
    say_ready();
    take_both_locks(0);
}

static void run_workers(void) {
    ETCH_INSTANT("app", "start");
    for (int i = 0; i < 2; i++) {
        if (fork() == 0) {
            ETCH_SCOPE("app", "serve");
            getchar();
            return;
        }
    }
    ETCH_SCOPE("app", "supervise");
    say_ready();
    while (wait(NULL) > 0) {
    }
}

int main(int argc, char **argv) {
    if (argc > 1 && strcmp(argv[1], "deadlock") == 0) {
        deadlock();
    } else {
        run_workers();
    }
    return 0;
}
