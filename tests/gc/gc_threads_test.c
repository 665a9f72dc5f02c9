/* The collector API from many threads, and while they are stopped at any instruction. */
#include "support/testing.h"

#include <etch/gc.h>

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

enum {
    WORKER_COUNT = 3,
    STOP_COUNT = 80,
    LEAST_ROUNDS = 2000,
};

static struct {
    etch_gc *gc;
    int sink; /* for dumps */
    atomic_bool is_over;
    atomic_long round_count;
    atomic_long misread_count;
    atomic_long malloc_count;
    sem_t stopped;
    int resume_pipe[2];
} world;

static _Thread_local bool is_collecting;

/* ASan and TSan call this on every allocation. */
void __sanitizer_malloc_hook(const volatile void *block, size_t bytes);
void __sanitizer_malloc_hook(const volatile void *block, size_t bytes) {
    (void)block, (void)bytes;
    if (is_collecting) {
        world.malloc_count++;
    }
}

/* Every call but create and destroy. */
static void collect(void) {
    bool was_collecting = is_collecting;
    is_collecting = true;
    etch_gc_cycle cycle = etch_gc_cycle_begin(world.gc, "full", "alloc", 0);
    etch_gc_pause_begin(cycle);
    etch_gc_phase_begin(cycle, ETCH_GC_MARK, "mark");
    etch_gc_add(cycle, ETCH_GC_FREED_OBJECTS, 3);
    etch_gc_pause_end(cycle);
    etch_gc_phase_end(cycle);
    etch_gc_heap(cycle, 2, 1);

    etch_gc_stats stats = ETCH_GC_STATS_INIT;
    if (etch_gc_read_cycle(cycle, &stats) != 0 || stats.freed_objects != 3 ||
        stats.pause_count != 1 || stats.work_ns[ETCH_GC_COMPACT] != 0) {
        world.misread_count++;
    }
    etch_gc_cycle_end(cycle);

    etch_gc_cycle latest = etch_gc_latest(world.gc);
    etch_gc_phase_begin(latest, ETCH_GC_LAZY_SWEEP, "page");
    etch_gc_phase_end(latest);
    etch_gc_add(latest, ETCH_GC_FREED_BYTES, 5);
    if (++world.round_count % 16 == 0) {
        etch_gc_dump_cycle(latest, world.sink);
        etch_gc_dump_totals(world.gc, world.sink);
    }
    is_collecting = was_collecting;
}

static void *work(void *unused) {
    while (!world.is_over || world.round_count < LEAST_ROUNDS) {
        collect();
    }
    return unused;
}

/* As a runtime stops its threads. The handler also collects, inside whatever call it interrupted.
 */
static void stop_here(int signal_number) {
    (void)signal_number;
    int saved_errno = errno;
    collect(); // NOLINT(bugprone-signal-handler): that this is safe is what is tested
    sem_post(&world.stopped);
    char byte;
    while (read(world.resume_pipe[0], &byte, 1) != 1) {
    }
    sem_post(&world.stopped);
    errno = saved_errno;
}

static void await_workers(void) {
    for (int i = 0; i < WORKER_COUNT; i++) {
        assert_int_equal(sem_wait(&world.stopped), 0);
    }
}

static void collect_with_the_world_stopped(const pthread_t *workers) {
    for (int i = 0; i < WORKER_COUNT; i++) {
        pthread_kill(workers[i], SIGUSR1);
    }
    await_workers();
    /* Enough cycles to reuse every record that no stopped thread holds. */
    for (int i = 0; i < 40; i++) {
        collect();
    }
    assert_int_equal(write(world.resume_pipe[1], "...", WORKER_COUNT), WORKER_COUNT);
    await_workers();
}

static void run_world(int stop_count) {
    is_collecting = true;
    world.gc = etch_gc_create("shared", 0);
    is_collecting = false;
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
    assert_true(world.malloc_count > 0); /* so the hook works */
#endif
    world.malloc_count = 0;
    world.is_over = false;
    world.round_count = 0;
    pthread_t workers[WORKER_COUNT];
    for (int i = 0; i < WORKER_COUNT; i++) {
        assert_int_equal(pthread_create(&workers[i], NULL, work, NULL), 0);
    }
    for (int i = 0; i < stop_count; i++) {
        usleep(100);
        collect_with_the_world_stopped(workers);
    }
    world.is_over = true;
    for (int i = 0; i < WORKER_COUNT; i++) {
        pthread_join(workers[i], NULL);
    }

    etch_gc_stats totals = ETCH_GC_STATS_INIT;
    assert_int_equal(etch_gc_read_totals(world.gc, &totals), 0);
    assert_int_equal(totals.cycles, world.round_count);
    assert_int_equal(totals.pause_count, world.round_count);
    assert_int_equal(totals.phase_count, 2 * world.round_count);
    assert_int_equal(totals.phases_listed, 2);
    assert_int_equal(totals.freed_bytes, 5 * world.round_count);
    assert_int_equal(world.misread_count, 0);
    assert_int_equal(world.malloc_count, 0);
    etch_gc_destroy(world.gc);
}

TEST(totals_are_exact_across_threads) {
    run_world(0);
}

TEST(no_call_waits_for_a_stopped_thread) {
    run_world(STOP_COUNT);
}

TEST(nor_while_a_session_records) {
    etch_session *session;
    assert_int_equal(etch_start(&ETCH_OPTIONS(.mode = ETCH_RING, .max_bytes = 1 << 20), &session),
                     0);
    run_world(STOP_COUNT);
    assert_int_equal(etch_stop(session), 0);
}

int main(void) {
    world.sink = open("/dev/null", O_WRONLY);
    if (world.sink < 0 || pipe(world.resume_pipe) != 0 || sem_init(&world.stopped, 0, 0) != 0 ||
        sigaction(SIGUSR1, &(struct sigaction){.sa_handler = stop_here}, NULL) != 0) {
        return 1;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(totals_are_exact_across_threads),
        cmocka_unit_test(no_call_waits_for_a_stopped_thread),
        cmocka_unit_test(nor_while_a_session_records),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
