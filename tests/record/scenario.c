#include "scenario.h"

#include <dirent.h>
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    SKIPPED_STATUS = 77,
    THREAD_STACK_BYTES = 256 << 10
};

static char **arguments;
static int argument_count;
static pid_t first_pid;

/* A writer that is late for a stop finishes its event in blank memory that no one reads, over the
 * place of a claim word. Another late one may be looking at that word, in one of these. */
const char *__tsan_default_suppressions(void) {
    return "race:claim_oldest\nrace:chunk_move\nrace:store_take_fresh\n";
}

/* A race is known by those names only while the stack of its earlier access is remembered. */
const char *__tsan_default_options(void) {
    return "history_size=7";
}

/* A forked child's search for leaks hangs if the fork came while a new thread, such as the
 * library's own, held a lock of gcc 12's sanitizer. */
int __lsan_is_turned_off(void) {
    return getpid() != first_pid;
}

int scenario_main(const struct scenario *table, size_t count, int argc, char **argv) {
    first_pid = getpid();
    for (size_t i = 0; argc > 1 && i < count; i++) {
        if (strcmp(table[i].name, argv[1]) == 0) {
            arguments = argv + 2;
            argument_count = argc - 2;
            table[i].run();
            return 0;
        }
    }
    fprintf(stderr, "usage: %s SCENARIO [ARGUMENT]...; the scenarios are:\n", argv[0]);
    for (size_t i = 0; i < count; i++) {
        fprintf(stderr, "  %s\n", table[i].name);
    }
    return 2;
}

void check_failed(const char *file, int line, const char *condition) {
    dprintf(STDERR_FILENO, "%s:%d: failed: %s (errno %d)\n", file, line, condition, errno);
    _exit(1);
}

void skip(const char *reason) {
    dprintf(STDERR_FILENO, "%s", reason);
    _exit(SKIPPED_STATUS);
}

const char *argument(int index) {
    return index < argument_count ? arguments[index] : NULL;
}

long number_argument(int index) {
    CHECK(index < argument_count);
    return strtol(arguments[index], NULL, 10);
}

/* Unbuffered, since many scenarios fork or die. */
void report(const char *name, long long value) {
    dprintf(STDOUT_FILENO, "%s %lld\n", name, value);
}

void wait_for_script(void) {
    char byte;
    report("ready", getpid());
    while (read(STDIN_FILENO, &byte, 1) != 0) {
    }
}

static etch_session *start_session(const etch_options *options) {
    etch_session *session = NULL;
    CHECK(etch_start(options, &session) == 0);
    return session;
}

etch_session *start_stream(const char *path, const char *categories) {
    return start_session(&ETCH_OPTIONS(.path = path, .categories = categories));
}

etch_session *start_ring(const char *path) {
    return start_session(
        &ETCH_OPTIONS(.path = path, .mode = ETCH_RING, .max_bytes = SMALLEST_RING_BYTES));
}

void stop(etch_session *session) {
    CHECK(etch_stop(session) == 0);
}

void tick(long count) {
    for (long i = 0; i < count; i++) {
        ETCH_SCOPE("app", "tick");
    }
}

pthread_t start_thread(void *(*run)(void *), void *context) {
    pthread_attr_t attributes;
    pthread_t thread;
    CHECK(pthread_attr_init(&attributes) == 0);
    CHECK(pthread_attr_setstacksize(&attributes, THREAD_STACK_BYTES) == 0);
    CHECK(pthread_create(&thread, &attributes, run, context) == 0);
    pthread_attr_destroy(&attributes);
    return thread;
}

void join_thread(pthread_t thread) {
    CHECK(pthread_join(thread, NULL) == 0);
}

void run_thread(void *(*run)(void *), void *context) {
    join_thread(start_thread(run, context));
}

void wait_for_child(int pid) {
    int status = -1;
    CHECK(pid > 0);
    while (waitpid(pid, &status, 0) != pid) {
        CHECK(errno == EINTR);
    }
    CHECK(status == 0);
}

void die(void) {
    kill(getpid(), SIGKILL);
    for (;;) {
        pause();
    }
}

static long long clock_ns(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

long long monotonic_ns(void) {
    return clock_ns(CLOCK_MONOTONIC);
}

void sleep_ms(long ms) {
    struct timespec left = {ms / 1000, ms % 1000 * 1000000};
    while (nanosleep(&left, &left) != 0) {
    }
}

void spin_ms(long ms) {
    long long end_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID) + ms * 1000000LL;
    while (clock_ns(CLOCK_THREAD_CPUTIME_ID) < end_ns) {
    }
}

bool file_exists(const char *path) {
    return access(path, F_OK) == 0;
}

int count_descriptors(void) {
    DIR *folder = opendir("/proc/self/fd");
    CHECK(folder);
    int count = 0;
    while (readdir(folder)) {
        count++;
    }
    closedir(folder);
    return count;
}

void close_all_descriptors(void) {
    for (int descriptor = 3; descriptor < 1024; descriptor++) {
        close(descriptor);
    }
}
