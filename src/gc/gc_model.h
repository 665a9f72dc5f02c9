/* What the garbage collectors in a trace did: collector -> cycle -> pauses, phases and amounts.
 * docs/gc-metrics.md defines every figure.
 *
 * The model is plain data. It owns its texts, so it may outlive its trace, though its track and
 * process ids then mean nothing. Times are on the trace's clock, as a span's are. What a source
 * does not tell is UNKNOWN, NaN, NULL or NONE, and never 0. */
#ifndef ETCH_GC_GC_MODEL_H
#define ETCH_GC_GC_MODEL_H

#include "base/durations.h"
#include "base/warnings.h"
#include "format/gc_events.h"
#include "model/select/selection.h"
#include "model/table/trace.h"

/* Wall time is counted once, as one of these. A pause hides all the others. */
enum gc_time {
    GC_TIME_PAUSE,       /* mutators are stopped */
    GC_TIME_PARALLEL,    /* a helper thread, during its collector's pause */
    GC_TIME_STALL,       /* a mutator waits for memory */
    GC_TIME_INCREMENTAL, /* other work on a mutator */
    GC_TIME_CONCURRENT,
    GC_TIME_SAFEPOINT, /* outside a pause, mutators are being stopped or are not yet let go */
    GC_TIME_COUNT,
};

/* Some neighbouring items of one of the model's vectors. */
struct gc_range {
    uint32_t first;
    uint32_t count;
};

/* A finished pause. */
struct gc_pause {
    uint32_t collector;
    uint32_t cycle;   /* NONE if it is no part of one */
    track_id track;   /* where it was recorded */
    unsigned flags;   /* enum gc_flags; with GC_THREAD_LOCAL it stops only `track` */
    int64_t start_ns; /* UNKNOWN if the source does not say when it fell */
    int64_t duration_ns;
    int64_t cpu_ns;
    const char *name; /* the source's own word for it, such as "Pause Remark"; or NULL */
};

/* A finished stretch of one kind of work, on one thread. */
struct gc_phase {
    uint32_t collector; /* NONE for background work that no collector can be given */
    uint32_t cycle;     /* or NONE */
    track_id track;
    unsigned flags; /* enum gc_flags */
    enum gc_work work;
    enum gc_time time;     /* what most of self_ns was counted as */
    uint32_t repeat_count; /* how many more such phases it is the sum of */
    const char *name;
    int64_t start_ns; /* UNKNOWN if the source does not say */
    int64_t duration_ns;
    int64_t self_ns; /* exclusive of the phases inside it */
    int64_t cpu_ns;
};

struct gc_cycle {
    uint32_t collector;
    unsigned flags; /* enum gc_flags, such as GC_FORCED */
    track_id track; /* the thread that began it, or NONE */
    int64_t id;     /* the collector's own number for it */
    const char *kind;
    const char *cause;
    int64_t start_ns;    /* UNKNOWN if its beginning was lost, or is not logged */
    int64_t seen_ns;     /* start_ns, or else when it was first seen: always known, for ordering */
    int64_t duration_ns; /* UNKNOWN if either end is */
    int64_t amounts[GC_AMOUNT_COUNT];
    int64_t heap_before_bytes;
    int64_t heap_after_bytes;
    int64_t throughput_bytes_per_s;
    struct gc_range pauses; /* in gc_model.cycle_pauses */
};

/* The least share of any window of this length that the collector leaves to a mutator. */
struct gc_utilisation {
    int64_t window_ns;      /* as asked for */
    double value;           /* NaN if the source does not place every pause */
    int64_t worst_start_ns; /* a window that is this bad */
    int64_t worst_end_ns;   /* less than window_ns later if the window was clamped to the life */
};

/* A collector's phases of one name and kind of work. */
struct gc_phase_total {
    const char *name;
    enum gc_work work;
    int64_t count;
    int64_t total_ns;
    int64_t self_ns;
};

/* A collector's cycles of one kind and cause. */
struct gc_cycle_group {
    const char *kind;
    const char *cause;
    bool is_forced;
    int64_t count;
    int64_t pause_total_ns;
    int64_t pause_max_ns;
    int64_t freed_bytes;
};

/* The heap's size at one point of a collector's cycles, over those that tell it. */
struct gc_heap_sizes {
    int64_t first_bytes;
    int64_t last_bytes;
    int64_t min_bytes;
    int64_t max_bytes;
};

enum {
    GC_LONGEST_PAUSES = 5
};

/* How much the collector's cost matters. */
enum gc_impact {
    GC_IMPACT_UNKNOWN,
    GC_IMPACT_NEGLIGIBLE,
    GC_IMPACT_MODERATE,
    GC_IMPACT_HIGH,
};

/* One sentence of the verdict. */
struct gc_finding {
    const char *kind; /* "cost", "longest_pauses", "heap_growth", "forced" or "back_to_back" */
    const char *text;
};

struct gc_collector {
    const char *name; /* "v8", "G1", or what etch_gc_create() was given; not unique */
    process_id process;
    int64_t pid;              /* UNKNOWN if the source has none, or has pid_text */
    const char *pid_text;     /* a pid that is not a number, or NULL */
    const char *process_name; /* or NULL */
    track_id thread;          /* the one thread that all its pauses stop, or NONE */
    const char *thread_name;  /* as catalog_describe_track() gives it, or NULL */
    unsigned flags;           /* the GC_SOURCE_FLAGS of its events */
    struct extent life;       /* what the shares and the MMU are taken over */

    int64_t cycle_count;
    int64_t forced_cycle_count;
    int64_t freed_bytes;
    int64_t allocation_bytes_per_s;
    struct gc_heap_sizes heap_before;
    struct gc_heap_sizes heap_after;
    double paused_share;
    /* All the time taken from the worst thread, and its share of that thread's life: pauses,
     * safepoints, stalls and incremental work. */
    int64_t cost_ns;
    double cost_share;
    const char *cost_thread_name; /* that thread; NULL if all threads lost the same */
    int64_t safepoint_ns;         /* spent bringing threads to a stop, inside pauses or not */
    int64_t pause_count;
    int64_t unfinished_pause_count; /* these are in no other figure */
    struct distribution pause_distribution;
    int64_t time_ns[GC_TIME_COUNT]; /* [GC_TIME_PAUSE] is the sum of its pauses */
    int64_t cpu_ns;
    /* Exclusive time; all UNKNOWN if the source names no phases, and some if it is GC_PARTIAL.
     * Safepoints and unphased_ns count as other work, and stalls are not work. */
    int64_t work_ns[GC_WORK_REPORTED];
    int64_t unphased_ns; /* pause time that is in no phase; UNKNOWN where all of work_ns is */

    enum gc_impact impact;
    VECTOR(struct gc_finding) verdict;
    uint32_t longest_pauses[GC_LONGEST_PAUSES]; /* in gc_model.pauses, the longest first */
    size_t longest_pause_count;

    struct gc_range pauses;                     /* in gc_model.pauses */
    VECTOR(struct gc_utilisation) mmu;          /* in the order of the windows */
    VECTOR(struct gc_phase_total) phase_totals; /* the largest self_ns first */
    VECTOR(struct gc_cycle_group) cycle_groups; /* the largest pause_total_ns first */
};

/* A stretch in which a collector kept a mutator from its own work. */
struct gc_delay {
    int64_t start_ns;
    int64_t end_ns;
    uint32_t collector;
    enum gc_time time; /* any but GC_TIME_PARALLEL and GC_TIME_CONCURRENT */
};

/* In order, and not overlapping. Borrowed from the model. */
struct gc_delay_list {
    const struct gc_delay *items;
    size_t count;
};

struct gc_model {
    int64_t start_ns; /* the trace's start, which results are counted from */
    VECTOR(struct gc_collector) collectors;
    VECTOR(struct gc_cycle) cycles; /* by seen_ns */
    VECTOR(struct gc_pause) pauses; /* by collector, then time */
    VECTOR(uint32_t) cycle_pauses;  /* indexes of pauses; by cycle, then time */
    VECTOR(struct gc_phase) phases; /* by track, then time, outer ones first */
    int64_t unattributed_ns;        /* exclusive time of the phases that have no collector */

    struct string_pool texts;
    VECTOR(struct gc_delay) delays;
    VECTOR(struct gc_range) process_delays; /* by process */
    VECTOR(struct gc_range) track_delays;   /* by track */
};

struct gc_options {
    bool exclude_forced;       /* leave out forced cycles, with their pauses and phases */
    bool skips_delays;         /* for a caller that asks for none */
    bool has_few_windows;      /* the default windows are only 1, 10, 100 ms and so on */
    const int64_t *windows_ns; /* for the MMU; with none, 1, 2, 5, 10 ms and so on up to the life */
    size_t window_count;
    const struct selection *selection; /* what the trace was read under: it shortens each life */
};

/* The trace must hold values. `options` may be NULL. A trace with no GC data has no collectors. */
struct gc_model *gc_model_build(const struct trace *trace, const struct gc_options *options,
                                struct warnings *warnings);
void gc_model_free(struct gc_model *model);
/* Frees the phases and the delays, for a caller that keeps many models and needs neither. */
void gc_model_drop_details(struct gc_model *model);

/* For selection.keeps_name: could a span of this name be part of the model? */
bool gc_model_uses_name(const char *name);

/* A thread is delayed by both of these lists, which may overlap each other. */

/* The pauses and safepoints that stop the whole process, wherever they were recorded. */
struct gc_delay_list gc_model_process_delays(const struct gc_model *model, process_id process);
/* The thread-local pauses, stalls and incremental work of one thread or fiber. */
struct gc_delay_list gc_model_track_delays(const struct gc_model *model, track_id track);

/* "pause", "parallel", "stall", "incremental", "concurrent" or "safepoint". */
const char *gc_time_name(enum gc_time time);
/* "negligible", "moderate" or "high"; NULL if it is unknown. */
const char *gc_impact_name(enum gc_impact impact);
/* What a pause was: its own name if its cycle has several, else the cycle's kind; or NULL. */
const char *gc_pause_kind(const struct gc_model *model, const struct gc_pause *pause);
/* Its cycle's cause, or NULL. */
const char *gc_pause_cause(const struct gc_model *model, const struct gc_pause *pause);

/* Does the source tell any of work_ns? */
bool gc_collector_has_work(const struct gc_collector *collector);

static inline int64_t gc_collector_life_ns(const struct gc_collector *collector) {
    return collector->life.known ? collector->life.last_ns - collector->life.first_ns : UNKNOWN;
}

/* A time as results give it. UNKNOWN stays so. */
static inline int64_t gc_model_since_start(const struct gc_model *model, int64_t time_ns) {
    return time_ns == UNKNOWN ? UNKNOWN : time_ns - model->start_ns;
}

static inline const struct gc_pause *gc_cycle_pause(const struct gc_model *model,
                                                    const struct gc_cycle *cycle, size_t index) {
    return &model->pauses.items[model->cycle_pauses.items[cycle->pauses.first + index]];
}

#endif
