/* etch for garbage collectors: tell it what the collector does, and read the figures back.
 *
 *     etch_gc *gc = etch_gc_create("my-heap", 0);
 *
 *     etch_gc_cycle cycle = etch_gc_cycle_begin(gc, "young", "alloc", 0);
 *     etch_gc_pause_begin(cycle);
 *     etch_gc_phase_begin(cycle, ETCH_GC_MARK, "roots");
 *     etch_gc_phase_end(cycle);
 *     etch_gc_pause_end(cycle);
 *     etch_gc_add(cycle, ETCH_GC_FREED_BYTES, freed);
 *     etch_gc_cycle_end(cycle);
 *
 * Events go to the category "gc", for `etch gc`. Reading back works with or without a session.
 *
 * But for create and destroy, no call takes a lock, calls malloc, uses stdio or waits for another
 * thread, so all are safe while the world is stopped and in signal handlers. None changes errno.
 * A NULL collector, and a cycle of one, are ignored. docs/gc-authors.md is the guide. */
#ifndef ETCH_GC_H
#define ETCH_GC_H

#include "etch.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct etch_gc etch_gc;

/* Stands for one collection. Copy it freely, to any thread; it stays usable after the cycle ends.
 * Its fields are not for users, but a zeroed one is no cycle. */
typedef struct etch_gc_cycle {
    etch_gc *gc;
    uint64_t token;
} etch_gc_cycle;

/* Flags of a cycle. Those given to etch_gc_create() hold for every cycle. */
enum {
    ETCH_GC_FORCED = 1,          /* the program asked for it */
    ETCH_GC_CONSERVATIVE = 2,    /* it scans some memory without knowing its types */
    ETCH_GC_CLEAR_SOFT_REFS = 4, /* it clears soft references */
    ETCH_GC_THREAD_LOCAL = 8     /* a pause stops only the thread that begins it */
};

/* Kinds of phase. Outside a pause a phase is a mutator's own, incremental work, unless its kind is
 * or-ed with ETCH_GC_CONCURRENT. */
enum {
    ETCH_GC_MARK = 0,
    ETCH_GC_LAZY_SWEEP = 1,
    ETCH_GC_COMPLETE_SWEEP = 2,
    ETCH_GC_COMPACT = 3,
    ETCH_GC_COALESCE = 4,
    ETCH_GC_OTHER = 5,
    ETCH_GC_SAFEPOINT = 6, /* bringing threads to a stop */
    ETCH_GC_STALL = 7,     /* a mutator waits for memory */
    ETCH_GC_CONCURRENT = 0x100
};

/* Amounts. ETCH_GC_FREED_BYTES includes neither large objects nor revoked bytes. */
enum {
    ETCH_GC_FREED_BYTES = 0,
    ETCH_GC_FREED_OBJECTS = 1,
    ETCH_GC_FREED_LARGE_BYTES = 2,
    ETCH_GC_FREED_LARGE_OBJECTS = 3,
    ETCH_GC_REVOKED_BYTES = 4, /* unused space of thread-local buffers, handed back */
    ETCH_GC_SCANNED_BYTES = 5,
    ETCH_GC_PROMOTED_BYTES = 6
};

/* ---- Recording ----
 *
 * Texts are copied at the call, and may be NULL. */

/* Calls malloc, and returns NULL if that fails. */
ETCH_API_ etch_gc *etch_gc_create(const char *name, unsigned flags)
    ETCH_STUB_((void)name; (void)flags; return ETCH_NULL_;);
/* No thread may be using the collector or its cycles, or be in one of its pauses or phases. */
ETCH_API_ void etch_gc_destroy(etch_gc *gc) ETCH_STUB_((void)gc;);

/* Cycles may overlap, and may end on another thread. */
ETCH_API_ etch_gc_cycle etch_gc_cycle_begin(etch_gc *gc, const char *kind, const char *cause,
                                            unsigned flags)
    ETCH_STUB_(etch_gc_cycle none; none.gc = gc; none.token = 0; (void)kind; (void)cause;
               (void)flags; return none;);
ETCH_API_ void etch_gc_cycle_end(etch_gc_cycle cycle) ETCH_STUB_((void)cycle;);
/* The cycle begun last, ended or not, which lazy sweeping is charged to. At first, no cycle. */
ETCH_API_ etch_gc_cycle etch_gc_latest(etch_gc *gc)
    ETCH_STUB_(etch_gc_cycle none; none.gc = gc; none.token = 0; return none;);

/* A pause or phase ends on the thread that began it, or in that fiber on any thread. An end acts on
 * the cycle's innermost one there, or with none on the collector's. They need not end in order. */
ETCH_API_ void etch_gc_pause_begin(etch_gc_cycle cycle) ETCH_STUB_((void)cycle;);
ETCH_API_ void etch_gc_pause_end(etch_gc_cycle cycle) ETCH_STUB_((void)cycle;);
ETCH_API_ void etch_gc_phase_begin(etch_gc_cycle cycle, unsigned kind, const char *label)
    ETCH_STUB_((void)cycle; (void)kind; (void)label;);
ETCH_API_ void etch_gc_phase_end(etch_gc_cycle cycle) ETCH_STUB_((void)cycle;);

/* `value` may be negative. Each call is an event, so add once a page, not once an object. */
ETCH_API_ void etch_gc_add(etch_gc_cycle cycle, unsigned amount, int64_t value)
    ETCH_STUB_((void)cycle; (void)amount; (void)value;);
/* The bytes in use before and after the cycle. A later call replaces an earlier one. */
ETCH_API_ void etch_gc_heap(etch_gc_cycle cycle, uint64_t before_bytes, uint64_t after_bytes)
    ETCH_STUB_((void)cycle; (void)before_bytes; (void)after_bytes;);

/* ---- Reading back ---- */

enum {
    ETCH_GC_LIST_LENGTH = 64, /* lists hold the first so many; counts and sums cover all */
    ETCH_GC_TEXT_BYTES = 48,  /* longer texts are cut here, though not in traces */
    ETCH_GC_KIND_COUNT = 8
};

/* The finished phases of one label and kind. */
typedef struct etch_gc_phase_stats {
    char label[ETCH_GC_TEXT_BYTES];
    uint64_t kind; /* as given, so perhaps with ETCH_GC_CONCURRENT */
    uint64_t count;
    int64_t total_ns;
    int64_t self_ns; /* exclusive of the phases inside them */
} etch_gc_phase_stats;

/* The figures of one cycle, or the totals of all. Start from ETCH_GC_STATS_INIT. */
typedef struct etch_gc_stats {
    uint32_t size; /* sizeof(etch_gc_stats), so that the struct can grow */

    /* Of the cycle; in the totals, of the latest one. */
    uint32_t flags;
    uint64_t id; /* counted from 1 */
    char kind[ETCH_GC_TEXT_BYTES];
    char cause[ETCH_GC_TEXT_BYTES];
    int64_t start_ns; /* CLOCK_MONOTONIC */
    uint64_t heap_before_bytes;
    uint64_t heap_after_bytes;

    uint64_t cycles; /* those that have ended, so 0 for a cycle that is still running */
    uint64_t forced_cycles;
    int64_t duration_ns;
    int64_t freed_bytes;
    int64_t freed_objects;
    int64_t freed_large_bytes;
    int64_t freed_large_objects;
    int64_t revoked_bytes;
    int64_t scanned_bytes;
    int64_t promoted_bytes;
    /* freed_bytes * 1000 / (whole ms + 1); 0 if that is negative, or if no cycle has ended */
    int64_t throughput_bytes_per_s;

    uint64_t pause_count;
    int64_t pause_total_ns;
    int64_t pause_max_ns;
    int64_t pauses_ns[ETCH_GC_LIST_LENGTH];

    uint64_t phase_count;
    int64_t work_ns[ETCH_GC_KIND_COUNT]; /* exclusive time, by ETCH_GC_MARK and the rest */
    uint64_t phases_listed;
    etch_gc_phase_stats phases[ETCH_GC_LIST_LENGTH]; /* in the order in which each first ended */
} etch_gc_stats;

static inline etch_gc_stats etch_gc_stats_init_(void) {
#ifdef __cplusplus
    etch_gc_stats stats = {};
#else
    etch_gc_stats stats = {0};
#endif
    stats.size = sizeof stats;
    return stats;
}

#define ETCH_GC_STATS_INIT etch_gc_stats_init_()

/* These return 0 or -errno. A cycle can be read while it runs, and until at least 8 later ones have
 * begun after its end; then it is -ENOENT. Each figure is exact, but while other threads are adding
 * to them they are not all of one moment. Under ETCH_DISABLE the stats are left as they are. */
ETCH_API_ int etch_gc_read_cycle(etch_gc_cycle cycle, etch_gc_stats *stats)
    ETCH_STUB_((void)cycle; (void)stats; return 0;);
ETCH_API_ int etch_gc_read_totals(etch_gc *gc, etch_gc_stats *stats)
    ETCH_STUB_((void)gc; (void)stats; return 0;);
/* The same as text, written with write(2). */
ETCH_API_ int etch_gc_dump_cycle(etch_gc_cycle cycle, int descriptor)
    ETCH_STUB_((void)cycle; (void)descriptor; return 0;);
ETCH_API_ int etch_gc_dump_totals(etch_gc *gc, int descriptor)
    ETCH_STUB_((void)gc; (void)descriptor; return 0;);

#ifdef __cplusplus
}
#endif

#endif
