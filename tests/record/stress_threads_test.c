/* Does everything at once until it is killed: writers, fibers, threads that come and go, signals,
 * snapshots, filter changes, other sessions that start and stop, and forks. The seed picks the mix.
 *
 * main.etch is the session whose counts must add up. Each snapshot of it is reported with the
 * bounds that the ledger gave at the time. */
#include "stress.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

enum {
    MOST_WORKERS = 6,
    SIDE_SESSIONS = 7,
    KEPT_SNAPSHOTS = 2,
    MOST_FORKS = 3
};

static struct {
    bool uses_fibers;
    bool uses_side_sessions; /* without them, most events take the fast path */
    size_t worker_count;
    etch_session *main_session;
    etch_session *side_sessions[SIDE_SESSIONS];
    unsigned snapshot_count;
    unsigned fork_count;
} stress;

struct worker {
    pthread_t thread;
    uint64_t seed;
    atomic_bool is_done;
};

static void *work(void *context) {
    struct worker *worker = context;
    uint64_t moves = random_below(&worker->seed, 2 << random_below(&worker->seed, 18));
    worker_run(worker->seed, moves, stress.uses_fibers);
    atomic_store_explicit(&worker->is_done, true, memory_order_relaxed);
    return NULL;
}

/* Replaces the workers that end, and interrupts the others. */
static void *supervise(void *context) {
    uint64_t random = (uintptr_t)context;
    struct worker workers[MOST_WORKERS] = {0};
    for (size_t turn = 0;; turn++) {
        struct worker *worker = &workers[turn % stress.worker_count];
        if (turn >= stress.worker_count) {
            pthread_kill(worker->thread, SIGUSR1);
            if (!atomic_load_explicit(&worker->is_done, memory_order_relaxed)) {
                usleep((useconds_t)random_below(&random, 200));
                continue;
            }
            join_thread(worker->thread);
        }
        worker->seed = random_below(&random, UINT64_MAX);
        worker->is_done = false;
        worker->thread = start_thread(work, worker);
    }
    return NULL;
}

static etch_session *start_random_session(const char *path, const char *filter, uint64_t *random) {
    bool is_ring = !path || random_below(random, 4) != 0;
    etch_options options =
        ETCH_OPTIONS(.path = path, .categories = filter, .mode = is_ring ? ETCH_RING : ETCH_STREAM);
    options.max_bytes = SMALLEST_RING_BYTES << random_below(random, is_ring ? 2 : 4);
    options.cpu_time = random_below(random, 8) == 0 ? "*" : NULL;
    options.trigger = path && random_below(random, 4) == 0 ? "words:100us,async:100us" : NULL;
    etch_session *session = NULL;
    CHECK(etch_start(&options, &session) == 0);
    return session;
}

static void change_side_session(uint64_t *random) {
    static const char *const filters[] = {"", "steady", "flicker", "nothing"};
    const char *filter = filters[random_below(random, 4)];
    uint64_t index = random_below(random, 1 + random_below(random, SIDE_SESSIONS));
    etch_session **session = &stress.side_sessions[index];
    char path[32];
    snprintf(path, sizeof path, "side-%d.etch", (int)index);
    if (!*session) {
        *session = start_random_session(random_below(random, 4) ? path : NULL, filter, random);
    } else if (random_below(random, 2)) {
        CHECK(etch_set_categories(*session, filter) == 0);
    } else {
        stop(*session);
        *session = NULL;
    }
}

static void change_main_filter(uint64_t *random) {
    bool hears_flicker = ledger->main_session_hears_flicker && random_below(random, 2);
    CHECK(etch_set_categories(stress.main_session, hears_flicker ? "*" : "steady") == 0);
}

static void take_snapshot(void) {
    char path[32];
    snprintf(path, sizeof path, "snapshot-%u.etch", stress.snapshot_count - KEPT_SNAPSHOTS);
    unlink(path);
    snprintf(path, sizeof path, "snapshot-%u.etch", stress.snapshot_count++);
    unsigned long long least = ledger->finished[STEADY];
    CHECK(etch_snapshot(stress.main_session, path) == 0);
    unsigned long long most =
        ledger->started[STEADY] + ledger->started[FLICKER] * ledger->main_session_hears_flicker;
    dprintf(STDOUT_FILENO, "%s %llu %llu\n", path, least, most);
}

static void fork_child(uint64_t *random) {
    uint64_t seed = random_below(random, UINT64_MAX);
    uint64_t hears_flicker = ledger->main_session_hears_flicker;
    pid_t child = fork();
    if (child == 0) {
        ledger_open();
        ledger->main_session_hears_flicker = hears_flicker;
        worker_run(seed, random_below(&seed, 10000), false);
        _exit(0);
    }
    wait_for_child(child);
}

static void run(void) {
    uint64_t random = (uint64_t)number_argument(0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    ledger_open();
    ledger->main_session_hears_flicker = random_below(&random, 2);
    stress.uses_fibers = random_below(&random, 3) != 0;
    stress.uses_side_sessions = random_below(&random, 3) != 0;
    stress.worker_count = 1 + random_below(&random, MOST_WORKERS);
    workers_prepare(random_below(&random, 3) ? 12 : 100);
    struct sigaction action = {.sa_handler = worker_on_signal, .sa_flags = SA_RESTART};
    CHECK(sigaction(SIGUSR1, &action, NULL) == 0);
    stress.main_session = start_random_session("main.etch", "steady", &random);
    pthread_detach(start_thread(supervise, (void *)(uintptr_t)random_below(&random, UINT64_MAX)));
    report("ready", getpid());

    for (;;) {
        uint64_t move = random_below(&random, 100);
        if (move < 45) {
            change_main_filter(&random);
        } else if (move < 85 && stress.uses_side_sessions) {
            change_side_session(&random);
        } else if (move >= 85 && move < 95) {
            take_snapshot();
        } else if (move >= 98 && stress.fork_count++ < MOST_FORKS) {
            fork_child(&random);
        }
        usleep((useconds_t)random_below(&random, 1000));
    }
}

SCENARIOS(SCENARIO(run));
