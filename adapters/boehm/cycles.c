/* A full collection sends these, on one thread and under libgc's lock, which guards the state here:
 *
 *     START  PRE_STOP_WORLD  POST_STOP_WORLD  MARK_START  MARK_END  PRE_START_WORLD
 *     POST_START_WORLD  RECLAIM_START  RECLAIM_END  END
 *
 * An incremental one has no START or END, and may stop the world several times. One that is aborted
 * has no MARK_END, and nothing after POST_START_WORLD. A libgc without threads has no world events.
 *
 * Sweeping is lazy and sends no events, so a cycle's freed bytes are charged as they become known:
 * when it ends, when the next one has marked, and at exit. */
#include "cycles.h"

#include <etch/gc.h>

#include <stdatomic.h>
#include <unistd.h>

static struct {
    const struct libgc *libgc;
    etch_gc *gc;

    etch_gc_cycle cycle;
    bool is_running;
    bool is_full; /* between START and END */
    bool has_paused;
    bool has_marked;
    bool is_paused;
    bool stops_world;
    bool is_in_phase;
    uint64_t heap_before_bytes;

    /* These are also used at exit, without libgc's lock. */
    uint64_t charged_bytes;
    etch_gc_cycle sweeping;  /* the last cycle that reached its sweep */
    atomic_flag is_charging; /* guards those two; whoever finds it set goes without */
    _Atomic pid_t pid;       /* of the process that last collected: a forked child may not have */
} state = {.is_charging = ATOMIC_FLAG_INIT};

static struct GC_prof_stats_s read_stats(void) {
    struct GC_prof_stats_s stats = {0};
    if (state.libgc->get_prof_stats_unsafe) {
        state.libgc->get_prof_stats_unsafe(&stats, sizeof stats);
    }
    return stats;
}

static uint64_t reclaimed_bytes(void) {
    struct GC_prof_stats_s stats = read_stats();
    return stats.reclaimed_bytes_before_gc + stats.bytes_reclaimed_since_gc;
}

/* In whole blocks: libgc does not count what is free within a block. */
static uint64_t heap_used_bytes(void) {
    struct GC_prof_stats_s stats = read_stats();
    return stats.heapsize_full - stats.free_bytes_full;
}

/* Charges the cycle being swept, and makes `next` that cycle unless it is NULL. */
static void charge_sweeping(const etch_gc_cycle *next) {
    if (!state.libgc->get_prof_stats_unsafe || atomic_flag_test_and_set(&state.is_charging)) {
        return;
    }
    uint64_t total_bytes = reclaimed_bytes();
    etch_gc_add(state.sweeping, ETCH_GC_FREED_BYTES,
                (GC_signed_word)(total_bytes - state.charged_bytes));
    state.charged_bytes = total_bytes;
    if (next) {
        state.sweeping = *next;
    }
    atomic_flag_clear(&state.is_charging);
}

bool cycles_start(const struct libgc *libgc) {
    state.libgc = libgc;
    state.gc = etch_gc_create("boehm", ETCH_GC_CONSERVATIVE);
    state.pid = getpid();
    /* With the one at exit, this gives the process a life to take the paused share over. */
    ETCH_INSTANT("gc", "boehm attached");
    return state.gc != NULL;
}

void cycles_finish(void) {
    if (state.pid == getpid()) {
        charge_sweeping(NULL);
        ETCH_INSTANT("gc", "boehm exit");
    }
}

static void cycle_ensure(bool is_forced) {
    if (state.is_running) {
        return;
    }
    bool is_first = state.libgc->get_prof_stats_unsafe && read_stats().gc_no == 0;
    const char *cause = is_first ? "start-up" : "alloc";
    state.cycle =
        etch_gc_cycle_begin(state.gc, state.is_full ? "full" : "incremental",
                            is_forced ? "explicit" : cause, is_forced ? ETCH_GC_FORCED : 0);
    state.is_running = true;
    state.has_paused = false;
    state.has_marked = false;
    state.heap_before_bytes = heap_used_bytes();
    state.pid = getpid();
}

static void cycle_end(void) {
    etch_gc_cycle_end(state.cycle);
    state.is_running = false;
}

static void phase_end(void) {
    if (state.is_in_phase) {
        etch_gc_phase_end(state.cycle);
        state.is_in_phase = false;
    }
}

static void phase_begin(unsigned kind, const char *label) {
    phase_end();
    etch_gc_phase_begin(state.cycle, kind, label);
    state.is_in_phase = true;
}

static void pause_ensure(bool is_forced) {
    cycle_ensure(is_forced);
    if (!state.is_paused) {
        phase_end();
        etch_gc_pause_begin(state.cycle);
        state.is_paused = true;
        state.has_paused = true;
    }
}

static void pause_end(void) {
    phase_end();
    if (state.is_paused) {
        etch_gc_pause_end(state.cycle);
        state.is_paused = false;
    }
}

/* In incremental mode, marking that ran out of time goes on later in the same cycle. */
static void end_if_aborted(void) {
    bool is_incremental = state.libgc->is_incremental_mode && state.libgc->is_incremental_mode();
    if (state.is_running && !state.has_marked && !is_incremental) {
        cycle_end();
        state.is_full = false;
    }
}

static void end_reclaim(void) {
    phase_end();
    if (state.is_running) {
        charge_sweeping(NULL);
        if (state.libgc->get_prof_stats_unsafe) {
            etch_gc_heap(state.cycle, state.heap_before_bytes, heap_used_bytes());
        }
        cycle_end();
    }
}

void cycles_begin_preparing(void) {
    phase_begin(ETCH_GC_MARK, "prepare");
}

int cycles_run_finalizers(void) {
    etch_gc_cycle latest = etch_gc_latest(state.gc);
    etch_gc_phase_begin(latest, ETCH_GC_OTHER, "finalizers");
    int count = state.libgc->invoke_finalizers();
    etch_gc_phase_end(latest);
    return count;
}

void cycles_take_event(GC_EventType event, bool is_forced) {
    switch (event) {
    case GC_EVENT_START:
        /* One that was aborted before its pause gave no sign of when, so it stays unfinished. */
        state.is_running = state.is_running && state.has_paused;
        state.is_full = true;
        cycle_ensure(is_forced);
        break;
    case GC_EVENT_PRE_STOP_WORLD:
        state.stops_world = true;
        pause_ensure(is_forced);
        phase_begin(ETCH_GC_SAFEPOINT, "stop world");
        break;
    case GC_EVENT_MARK_START:
        pause_ensure(is_forced);
        phase_begin(ETCH_GC_MARK, "mark");
        break;
    case GC_EVENT_POST_STOP_WORLD:
        phase_end();
        break;
    case GC_EVENT_MARK_END:
        state.has_marked = true;
        phase_end();
        if (!state.stops_world) {
            pause_end();
        }
        break;
    case GC_EVENT_PRE_START_WORLD:
        phase_begin(ETCH_GC_SAFEPOINT, "start world");
        break;
    case GC_EVENT_POST_START_WORLD:
        pause_end();
        end_if_aborted();
        break;
    case GC_EVENT_RECLAIM_START:
        cycle_ensure(is_forced);
        charge_sweeping(&state.cycle);
        phase_begin(ETCH_GC_COMPLETE_SWEEP, "reclaim");
        break;
    case GC_EVENT_RECLAIM_END:
        end_reclaim();
        break;
    case GC_EVENT_END:
        state.is_full = false;
        break;
    default:
        break;
    }
}
