/* Make-believe collectors for test_gc_api.py. Each scenario ends by printing the
 * totals that it reads back, as JSON, to be compared with what `etch gc` finds in the trace. */
#include <etch/gc.h>

#include <inttypes.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
    STEP_US = 2000
};

static etch_gc *gc;

static void phase(etch_gc_cycle cycle, unsigned kind, const char *label) {
    etch_gc_phase_begin(cycle, kind, label);
    usleep(STEP_US);
    etch_gc_phase_end(cycle);
}

static void *run_phase(void *kind) {
    phase(etch_gc_latest(gc), *(unsigned *)kind, "elsewhere");
    return NULL;
}

static void phase_on_another_thread(unsigned kind) {
    pthread_t thread;
    pthread_create(&thread, NULL, run_phase, &kind);
    pthread_join(thread, NULL);
}

/* One step of each kind of time, in an old cycle with a young one inside. */
static void kinds_of_time(void) {
    etch_gc_cycle old = etch_gc_cycle_begin(gc, "old", "explicit", ETCH_GC_FORCED);
    etch_gc_pause_begin(old);
    phase(old, ETCH_GC_SAFEPOINT, "stop");
    phase_on_another_thread(ETCH_GC_MARK);
    etch_gc_pause_end(old);
    phase_on_another_thread(ETCH_GC_MARK | ETCH_GC_CONCURRENT);
    phase(old, ETCH_GC_STALL, NULL);

    etch_gc_cycle young = etch_gc_cycle_begin(gc, "young", "alloc", ETCH_GC_CLEAR_SOFT_REFS);
    etch_gc_pause_begin(young);
    etch_gc_pause_end(young);
    etch_gc_add(young, ETCH_GC_PROMOTED_BYTES, 7);
    etch_gc_cycle_end(young);

    etch_gc_pause_begin(old);
    etch_gc_pause_end(old);
    etch_gc_heap(old, 900, 100);
    etch_gc_cycle_end(old);
    phase(old, ETCH_GC_LAZY_SWEEP, "page");
    etch_gc_add(old, ETCH_GC_FREED_BYTES, 800);
}

/* The pause begins in one phase and ends in the next. */
static void out_of_order(void) {
    etch_gc_cycle cycle = etch_gc_cycle_begin(gc, "full", "alloc", 0);
    etch_gc_phase_begin(cycle, ETCH_GC_MARK, "mark");
    usleep(STEP_US);
    etch_gc_pause_begin(cycle);
    usleep(STEP_US);
    etch_gc_phase_end(cycle);
    etch_gc_phase_begin(cycle, ETCH_GC_COMPLETE_SWEEP, "sweep");
    usleep(STEP_US);
    etch_gc_pause_end(cycle);
    usleep(STEP_US);
    etch_gc_phase_end(cycle);
    etch_gc_cycle_end(cycle);
}

static void *resume_fiber(void *fiber) {
    etch_fiber_switch(fiber);
    etch_gc_phase_end(etch_gc_latest(gc));
    etch_fiber_switch(NULL);
    return NULL;
}

/* A fiber waits for memory, and wakes on another thread. */
static void moving_fiber(void) {
    etch_gc_cycle cycle = etch_gc_cycle_begin(gc, "full", "alloc", 0);
    etch_fiber *fiber = etch_fiber_create("waiter");
    etch_fiber_switch(fiber);
    etch_gc_phase_begin(cycle, ETCH_GC_STALL, "wait");
    etch_fiber_switch(NULL);
    phase(cycle, ETCH_GC_MARK, "step");
    pthread_t thread;
    pthread_create(&thread, NULL, resume_fiber, fiber);
    pthread_join(thread, NULL);
    etch_fiber_destroy(fiber);
    etch_gc_cycle_end(cycle);
}

static void many_cycles(void) {
    for (int i = 1; i <= 20000; i++) {
        etch_gc_cycle cycle = etch_gc_cycle_begin(gc, "full", "alloc", 0);
        etch_gc_pause_begin(cycle);
        etch_gc_add(cycle, ETCH_GC_FREED_BYTES, i);
        etch_gc_pause_end(cycle);
        etch_gc_add(cycle, ETCH_GC_FREED_BYTES, i);
        etch_gc_cycle_end(cycle);
    }
}

static void killed_in_a_pause(void) {
    out_of_order();
    etch_gc_cycle cycle = etch_gc_cycle_begin(gc, "last", "alloc", 0);
    etch_gc_pause_begin(cycle);
    raise(SIGKILL);
}

static const struct {
    const char *name;
    void (*run)(void);
} scenarios[] = {
    {"kinds_of_time", kinds_of_time},         {"out_of_order", out_of_order},
    {"moving_fiber", moving_fiber},           {"many_cycles", many_cycles},
    {"killed_in_a_pause", killed_in_a_pause},
};

int main(int argc, char **argv) {
    gc = etch_gc_create("toy", 0);
    for (size_t i = 0; i < sizeof scenarios / sizeof *scenarios; i++) {
        if (argc == 2 && strcmp(argv[1], scenarios[i].name) == 0) {
            scenarios[i].run();
        }
    }
    etch_gc_stats totals = ETCH_GC_STATS_INIT;
    etch_gc_read_totals(gc, &totals);
    printf("{\"cycles\": %" PRIu64 ", \"pauses\": %" PRIu64 ", \"pause_ns\": %" PRId64 "}\n",
           totals.cycles, totals.pause_count, totals.pause_total_ns);
    etch_gc_destroy(gc);
    return totals.cycles == 0;
}
