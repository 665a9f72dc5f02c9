/* Causes of slowness that no span declares. Each stall is long, so that a busy machine sees it. */
#include "scenario.h"

#include <fcntl.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    STALL_MS = 300,
    FAULTS = 4000
};

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static atomic_bool is_held;
static atomic_bool is_done;

static void asleep(void) {
    ETCH_SCOPE("app", "request");
    sleep_ms(STALL_MS);
}

static void *hold_lock(void *unused) {
    etch_thread_name("janitor");
    ETCH_SCOPE("app", "compact");
    pthread_mutex_lock(&mutex);
    is_held = true;
    sleep_ms(STALL_MS);
    pthread_mutex_unlock(&mutex);
    return unused;
}

static void locked_out(void) {
    pthread_t janitor = start_thread(hold_lock, NULL);
    while (!is_held) {
        sched_yield();
    }
    {
        ETCH_SCOPE("app", "request");
        pthread_mutex_lock(&mutex);
    }
    pthread_mutex_unlock(&mutex);
    join_thread(janitor);
}

static void *write_late(void *descriptor) {
    sleep_ms(STALL_MS);
    CHECK(write(*(int *)descriptor, "", 1) == 1);
    return NULL;
}

static void reading(void) {
    CHECK(mkfifo("queue", 0600) == 0);
    int descriptor = open("queue", O_RDWR);
    pthread_t writer = start_thread(write_late, &descriptor);
    char byte;
    {
        ETCH_SCOPE("app", "request");
        CHECK(read(descriptor, &byte, 1) == 1);
    }
    join_thread(writer);
}

static void *burn(void *unused) {
    while (!is_done) {
    }
    return unused;
}

static void starved(void) {
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    CHECK(sched_setaffinity(0, sizeof one, &one) == 0);
    pthread_t neighbour = start_thread(burn, NULL);
    {
        ETCH_SCOPE("app", "request");
        spin_ms(100);
    }
    is_done = true;
    join_thread(neighbour);
}

static void faulting(void) {
    size_t page = (size_t)getpagesize();
    char *pages =
        mmap(NULL, FAULTS * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(pages != MAP_FAILED && madvise(pages, FAULTS * page, MADV_NOHUGEPAGE) == 0);
    ETCH_SCOPE("app", "request");
    for (size_t i = 0; i < FAULTS; i++) {
        pages[i * page] = 1;
    }
}

static void on_a_fiber(void) {
    etch_fiber *fiber = etch_fiber_create("task");
    etch_fiber_switch(fiber);
    asleep();
    etch_fiber_switch(NULL);
    etch_fiber_destroy(fiber);
}

static void in_a_worker(void) {
    pid_t child = fork();
    if (child == 0) {
        asleep();
        etch_stop_all();
        _exit(0);
    }
    report("child", child);
    wait_for_child(child);
}

static void *kill_later(void *unused) {
    sleep_ms(2 * STALL_MS);
    die();
    return unused;
}

static void killed_while_blocked(void) {
    pthread_detach(start_thread(kill_later, NULL));
    ETCH_SCOPE("app", "request");
    pause();
}

static void hangs(void) {
    ETCH_SCOPE("app", "request");
    wait_for_script();
}

SCENARIOS(SCENARIO(asleep), SCENARIO(locked_out), SCENARIO(reading), SCENARIO(starved),
          SCENARIO(faulting), SCENARIO(on_a_fiber), SCENARIO(in_a_worker),
          SCENARIO(killed_while_blocked), SCENARIO(hangs));
