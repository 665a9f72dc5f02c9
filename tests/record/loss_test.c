/* What costs events, and must never cost the host its life. */
#include "scenario.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

static void ticks(void) {
    ETCH_SCOPE("app", "outer");
    tick(number_argument(0));
}

static void both_ends(void) {
    ETCH_INSTANT("app", "first");
    ticks();
    ETCH_INSTANT("app", "last");
}

static void set_limit(int resource, rlim_t value) {
    struct rlimit limit;
    CHECK(getrlimit(resource, &limit) == 0);
    limit.rlim_cur = value;
    CHECK(setrlimit(resource, &limit) == 0);
}

static void size_limit(void) {
    etch_options options = ETCH_OPTIONS(.path = "t.etch", .mode = (uint32_t)number_argument(1));
    etch_session *session;
    set_limit(RLIMIT_FSIZE, 100);
    CHECK(etch_start(&options, &session) == -EFBIG && !file_exists("t.etch"));
    set_limit(RLIMIT_FSIZE, 200000);
    CHECK(etch_start(&options, &session) == 0);
    ticks();
    set_limit(RLIMIT_FSIZE, 20000);
    CHECK(etch_snapshot(session, "snapshot.etch") == -EFBIG);
    stop(session);
}

/* Room for the header, a page of names and one chunk, which is too little to go round. */
#define ONE_CHUNK_BYTES (3 * 8192)

static void stops_early(void) {
    set_limit(RLIMIT_FSIZE, ONE_CHUNK_BYTES);
    start_stream("t.etch", NULL);
    {
        ETCH_SCOPE("app", "innocent");
        tick(WRAPPING_TICKS);
    }
    ETCH_SCOPE("app", "guilty");
    die();
}

/* Records until the file's reserved space is used up, then lets it grow again. */
static void passing_limit(void) {
    set_limit(RLIMIT_FSIZE, ONE_CHUNK_BYTES);
    etch_session *session = start_stream("t.etch", NULL);
    ETCH_BEGIN("app", "outer");
    ETCH_BEGIN("app", "loses_its_end");
    ETCH_ASYNC_BEGIN("app", "loses_its_end", 1);
    tick(WRAPPING_TICKS);
    ETCH_END("app");
    ETCH_ASYNC_END("app", "loses_its_end", 1);
    ETCH_BEGIN("app", "loses_its_begin");
    ETCH_ASYNC_BEGIN("app", "loses_its_end", 1);
    set_limit(RLIMIT_FSIZE, 100000000);
    sleep_ms(20);
    ETCH_END("app");
    ETCH_ASYNC_END("app", "loses_its_end", 1);
    ETCH_END("app");
    stop(session);
}

/* In a small file system, which the script has mounted on "disk". */
static void full_disk(void) {
    static const char zeroes[4096];
    etch_session *session;
    CHECK(etch_start(&ETCH_OPTIONS(.path = "disk/t.etch", .mode = (uint32_t)number_argument(1)),
                     &session) == 0);
    tick(1);
    int filler = open("disk/filler", O_WRONLY | O_CREAT, 0600);
    while (write(filler, zeroes, sizeof zeroes) > 0) {
    }
    CHECK(errno == ENOSPC);
    ticks();
    ETCH_INSTANT("late", "new name");
    while (write(filler, zeroes, sizeof zeroes) > 0) {
    }
    CHECK(etch_snapshot(session, "disk/snapshot.etch") == -ENOSPC);
    CHECK(etch_start(&ETCH_OPTIONS(.path = "disk/second.etch"), NULL) == -ENOSPC);
    pid_t child = fork();
    if (child == 0) {
        tick(1000);
        _exit(0);
    }
    wait_for_child(child);
    stop(session);
}

static void cannot_reopen(void) {
    etch_session *session = start_stream("first.etch", NULL);
    CHECK(rename("first.etch", "t.etch") == 0);
    close_all_descriptors();
    CHECK(close(open("first.etch", O_WRONLY | O_CREAT, 0600)) == 0);
    ticks();
    stop(session);
}

static pthread_barrier_t all_have_recorded;

static void *record_and_wait(void *unused) {
    tick(10);
    pthread_barrier_wait(&all_have_recorded);
    return unused;
}

static void more_threads_than_chunks(void) {
    pthread_t threads[50];
    etch_session *session = start_ring("t.etch");
    pthread_barrier_init(&all_have_recorded, NULL, 50);
    for (int i = 0; i < 50; i++) {
        threads[i] = start_thread(record_and_wait, NULL);
    }
    for (int i = 0; i < 50; i++) {
        join_thread(threads[i]);
    }
    sleep_ms(20); /* a writer that found no chunk does not look again at once */
    ETCH_INSTANT("app", "afterwards");
    stop(session);
}

SCENARIOS(SCENARIO(ticks), SCENARIO(both_ends), SCENARIO(stops_early), SCENARIO(size_limit),
          SCENARIO(passing_limit), SCENARIO(full_disk), SCENARIO(cannot_reopen),
          SCENARIO(more_threads_than_chunks));
