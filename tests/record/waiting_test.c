/* Recording never waits for another thread, and never calls malloc. */
#include "scenario.h"

#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

static void record_everything(long number) {
    char name[] = {'n', (char)('a' + number % 26), (char)('a' + number / 26 % 26), '\0'};
    ETCH_SCOPE("app", "scope", "text", name);
    for (int depth = 0; depth < 50; depth++) {
        etch_begin(etch_intern(name, name), "sub", NULL, 0);
    }
    ETCH_ASYNC_BEGIN("app", "async", number);
    uint64_t link = ETCH_LINK_OUT("app");
    ETCH_LINK_IN("app", link);
    ETCH_COUNTER("app", "counter", number);
    ETCH_ASYNC_END("app", "async", number);
    etch_thread_name(name);
    tick(600);
}

static sem_t has_started;
static sem_t has_stopped;
static sem_t may_go_on;
static atomic_bool must_end;

static void be_suspended(int signal_number) {
    (void)signal_number;
    sem_post(&has_stopped);
    while (sem_wait(&may_go_on) != 0) {
    }
    sem_post(&has_stopped);
}

static void *keep_recording(void *unused) {
    sem_post(&has_started);
    for (long number = 0; !must_end; number++) {
        record_everything(number);
    }
    return unused;
}

static void *keep_controlling(void *unused) {
    sem_post(&has_started);
    while (!must_end) {
        etch_session *session = start_ring(NULL);
        CHECK(etch_set_categories(session, "app") == 0);
        stop(session);
    }
    return unused;
}

/* As a collector does: stops the thread wherever it is, and acts meanwhile. */
static void act_while_suspending(void *(*run)(void *), void (*act)(long), long count) {
    sem_init(&has_started, 0, 0);
    sem_init(&has_stopped, 0, 0);
    sem_init(&may_go_on, 0, 0);
    CHECK(sigaction(SIGUSR1, &(struct sigaction){.sa_handler = be_suspended}, NULL) == 0);
    alarm(120);
    pthread_t thread = start_thread(run, NULL);
    /* While it starts, the thread holds locks of ASan's allocator, which any new thread needs. */
    sem_wait(&has_started);
    for (long number = 0; number < count; number++) {
        usleep(50 + (useconds_t)number);
        pthread_kill(thread, SIGUSR1);
        sem_wait(&has_stopped);
        act(number);
        sem_post(&may_go_on);
        sem_wait(&has_stopped);
    }
    must_end = true;
    join_thread(thread);
}

static void writer_is_suspended(void) {
    act_while_suspending(keep_recording, record_everything, 100);
}

static void control_call_is_suspended(void) {
    act_while_suspending(keep_controlling, record_everything, 100);
}

static void restart(long number) {
    static etch_session *session;
    if (session) {
        CHECK(etch_snapshot(session, "snapshot.etch") == 0);
        stop(session);
    }
    session = number % 2 ? start_ring("t.etch") : start_stream("t.etch", NULL);
}

static void stop_with_writer_suspended(void) {
    act_while_suspending(keep_recording, restart, 50);
}

static __thread bool is_watched;
static atomic_int allocations;

#if defined(__GLIBC__) && !IS_SANITIZED
#define CAN_REPLACE_MALLOC 1
void *__libc_malloc(size_t bytes);
void *__libc_calloc(size_t count, size_t bytes);

void *malloc(size_t bytes) {
    allocations += is_watched;
    ETCH_SCOPE("memory", "malloc", "bytes", bytes);
    return __libc_malloc(bytes);
}

void *calloc(size_t count, size_t bytes) {
    allocations += is_watched;
    return __libc_calloc(count, bytes);
}
#else
#define CAN_REPLACE_MALLOC 0
#endif

static void *record_while_watched(void *unused) {
    is_watched = true;
    for (long number = 0; number < 30; number++) {
        record_everything(number);
    }
    is_watched = false;
    CHECK(allocations == 0);
    return unused;
}

static void no_malloc(void) {
    if (!CAN_REPLACE_MALLOC) {
        skip("malloc can be replaced only in glibc, and without a sanitizer");
    }
    run_thread(record_while_watched, NULL);
    fclose(fopen("/dev/null", "r"));
    pid_t child = fork();
    if (child == 0) {
        record_while_watched(NULL);
        _exit(0);
    }
    wait_for_child(child);
}

SCENARIOS(SCENARIO(writer_is_suspended), SCENARIO(control_call_is_suspended),
          SCENARIO(stop_with_writer_suspended), SCENARIO(no_malloc));
