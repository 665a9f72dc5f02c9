/* When a thread or fiber was kept from running.
 *
 * A scope holds stretches that do not overlap, in one layer for each interrupter, with running
 * totals. A process's pauses are shared by all its tracks. They take precedence, so a track's
 * totals leave out whatever those pauses cover. */
#include "analyze/explain/charge/interruptions.h"

#include "base/bisect.h"
#include "base/sort.h"
#include "gc/intervals.h"

struct stretch {
    int64_t start_ns;
    int64_t end_ns;
    int64_t total_before_ns;
};

struct layer {
    struct interrupter by;
    VECTOR(struct stretch) stretches;
    int64_t total_ns;
};

struct interruption_scope {
    VECTOR(struct layer) layers;
    struct layer all;
};

struct stop {
    int64_t start_ns;
    int64_t end_ns;
    struct interrupter by;
};

struct stops {
    struct stop *items;
    size_t count;
    size_t capacity;
};

struct interruptions {
    const struct trace *trace;
    const struct gc_model *gc;
    struct interruption_scope **of_process;
    struct interruption_scope **of_track;
    struct interruption_scope **of_event_loop; /* a thread's, without its switches to fibers */
    /* The fiber runs that each track takes part in, as fiber or as thread. */
    VECTOR(const struct fiber_run *) * runs_of_track;
    VECTOR(struct interruption) found;
};

static const struct interruption_scope empty_scope;

/* The first stretch that ends after the time. */
static size_t layer_find(const struct layer *layer, int64_t time_ns) {
    return PARTITION_POINT(i, 0, layer->stretches.count,
                           layer->stretches.items[i].end_ns <= time_ns);
}

/* The stretch that holds the time, or NULL; and the total of the stretches before it. */
static const struct stretch *layer_seek(const struct layer *layer, int64_t time_ns,
                                        int64_t *total_before_ns) {
    size_t index = layer_find(layer, time_ns);
    if (index == layer->stretches.count) {
        *total_before_ns = layer->total_ns;
        return NULL;
    }
    const struct stretch *stretch = &layer->stretches.items[index];
    *total_before_ns = stretch->total_before_ns;
    return stretch->start_ns < time_ns ? stretch : NULL;
}

static int64_t paused_until_ns(const struct layer *pauses, int64_t time_ns) {
    int64_t total_ns;
    const struct stretch *stretch = layer_seek(pauses, time_ns, &total_ns);
    return total_ns + (stretch ? time_ns - stretch->start_ns : 0);
}

static int64_t unpaused_ns(const struct layer *pauses, int64_t from_ns, int64_t to_ns) {
    return to_ns - from_ns - (paused_until_ns(pauses, to_ns) - paused_until_ns(pauses, from_ns));
}

static int64_t layer_total_until_ns(const struct layer *layer, const struct layer *pauses,
                                    int64_t time_ns) {
    int64_t total_ns;
    const struct stretch *stretch = layer_seek(layer, time_ns, &total_ns);
    return total_ns + (stretch ? unpaused_ns(pauses, stretch->start_ns, time_ns) : 0);
}

static void layer_add(struct layer *layer, const struct layer *pauses, struct stop stop) {
    VECTOR_PUSH(&layer->stretches, (struct stretch){stop.start_ns, stop.end_ns, layer->total_ns});
    layer->total_ns += unpaused_ns(pauses, stop.start_ns, stop.end_ns);
}

/* Stops come in order. Whatever part of one has been covered already is dropped. */
static void scope_add(struct interruption_scope *scope, const struct layer *pauses,
                      struct stop stop) {
    if (scope->all.stretches.count && VECTOR_LAST(&scope->all.stretches)->end_ns > stop.start_ns) {
        stop.start_ns = VECTOR_LAST(&scope->all.stretches)->end_ns;
    }
    if (stop.start_ns >= stop.end_ns) {
        return;
    }
    size_t index = 0;
    while (index < scope->layers.count &&
           (scope->layers.items[index].by.collector != stop.by.collector ||
            scope->layers.items[index].by.gc_time != stop.by.gc_time)) {
        index++;
    }
    if (index == scope->layers.count) {
        VECTOR_PUSH(&scope->layers, (struct layer){.by = stop.by});
    }
    layer_add(&scope->layers.items[index], pauses, stop);
    layer_add(&scope->all, pauses, stop);
}

static bool stop_before(const void *a, const void *b, const void *context) {
    (void)context;
    return ((const struct stop *)a)->start_ns < ((const struct stop *)b)->start_ns;
}

/* Where the two kinds overlap, the collector's stops win. Frees both lists. */
static struct interruption_scope *scope_create(const struct layer *pauses, struct stops *by_gc,
                                               struct stops *by_switch) {
    struct interruption_scope *scope = memory_allocate(1, sizeof *scope);
    VECTOR_SORT(by_gc, stop_before, NULL);
    VECTOR_SORT(by_switch, stop_before, NULL);
    size_t next_gc = 0;
    for (size_t i = 0; i < by_switch->count; i++) {
        struct stop away = by_switch->items[i];
        for (; next_gc < by_gc->count && by_gc->items[next_gc].start_ns < away.end_ns; next_gc++) {
            struct stop stop = by_gc->items[next_gc];
            scope_add(scope, pauses, (struct stop){away.start_ns, stop.start_ns, away.by});
            scope_add(scope, pauses, stop);
        }
        scope_add(scope, pauses, away);
    }
    for (; next_gc < by_gc->count; next_gc++) {
        scope_add(scope, pauses, by_gc->items[next_gc]);
    }
    VECTOR_FREE(by_gc);
    VECTOR_FREE(by_switch);
    return scope;
}

static void scope_free(struct interruption_scope *scope) {
    if (!scope) {
        return;
    }
    for (size_t i = 0; i < scope->layers.count; i++) {
        VECTOR_FREE(&scope->layers.items[i].stretches);
    }
    VECTOR_FREE(&scope->layers);
    VECTOR_FREE(&scope->all.stretches);
    memory_free(scope);
}

/* Adds the parts of the delays that lie between two times. */
static void stops_add_delays(struct stops *stops, const struct gc_model *gc,
                             struct gc_delay_list delays, int64_t from_ns, int64_t to_ns) {
    size_t first = PARTITION_POINT(i, 0, delays.count, delays.items[i].end_ns <= from_ns);
    for (size_t i = first; i < delays.count && delays.items[i].start_ns < to_ns; i++) {
        const struct gc_delay *delay = &delays.items[i];
        struct stop stop = {
            .start_ns = time_max(delay->start_ns, from_ns),
            .end_ns = time_min(delay->end_ns, to_ns),
            .by = {gc->collectors.items[delay->collector].name, delay->time},
        };
        VECTOR_PUSH(stops, stop);
    }
}

static const struct interruption_scope *process_scope(struct interruptions *interruptions,
                                                      process_id process) {
    if (process == NONE) {
        return &empty_scope;
    }
    if (!interruptions->of_process[process]) {
        const struct gc_model *gc = interruptions->gc;
        struct stops by_gc = {0};
        stops_add_delays(&by_gc, gc, gc_model_process_delays(gc, process), INT64_MIN, INT64_MAX);
        interruptions->of_process[process] =
            scope_create(&empty_scope.all, &by_gc, &(struct stops){0});
    }
    return interruptions->of_process[process];
}

/* While a fiber runs on a thread, what stops one stops the other. The thread's own stack is
 * switched out during the run, and the fiber between its runs. */
static struct interruption_scope *track_scope_create(struct interruptions *interruptions,
                                                     track_id track, bool counts_switches) {
    const struct gc_model *gc = interruptions->gc;
    struct stops by_gc = {0};
    struct stops by_switch = {0};
    stops_add_delays(&by_gc, gc, gc_model_track_delays(gc, track), INT64_MIN, INT64_MAX);
    const struct fiber_run *const *runs = interruptions->runs_of_track[track].items;
    for (size_t i = 0; i < interruptions->runs_of_track[track].count; i++) {
        const struct fiber_run *run = runs[i];
        bool is_fiber = run->fiber == track;
        stops_add_delays(&by_gc, gc, gc_model_track_delays(gc, is_fiber ? run->thread : run->fiber),
                         run->start_ns, run->end_ns);
        if (counts_switches && !is_fiber) {
            VECTOR_PUSH(&by_switch,
                        (struct stop){.start_ns = run->start_ns, .end_ns = run->end_ns});
        } else if (counts_switches && i > 0) {
            VECTOR_PUSH(&by_switch,
                        (struct stop){.start_ns = runs[i - 1]->end_ns, .end_ns = run->start_ns});
        }
    }
    process_id process = catalog_track(&interruptions->trace->catalog, track)->process;
    return scope_create(&process_scope(interruptions, process)->all, &by_gc, &by_switch);
}

struct interruptions *interruptions_create(const struct trace *trace, const struct gc_model *gc) {
    size_t track_count = trace->catalog.tracks.count;
    struct interruptions *interruptions = memory_allocate(1, sizeof *interruptions);
    *interruptions = (struct interruptions){
        .trace = trace,
        .gc = gc,
        .of_process = memory_allocate(trace->catalog.processes.count, sizeof(void *)),
        .of_track = memory_allocate(track_count, sizeof(void *)),
        .of_event_loop = memory_allocate(track_count, sizeof(void *)),
        .runs_of_track = memory_allocate(track_count, sizeof *interruptions->runs_of_track),
    };
    for (size_t i = 0; i < trace->fiber_runs.count; i++) {
        const struct fiber_run *run = &trace->fiber_runs.items[i];
        VECTOR_PUSH(&interruptions->runs_of_track[run->fiber], run);
        VECTOR_PUSH(&interruptions->runs_of_track[run->thread], run);
    }
    return interruptions;
}

void interruptions_free(struct interruptions *interruptions) {
    const struct catalog *catalog = &interruptions->trace->catalog;
    for (process_id process = 0; process < catalog->processes.count; process++) {
        scope_free(interruptions->of_process[process]);
    }
    for (track_id track = 0; track < catalog->tracks.count; track++) {
        scope_free(interruptions->of_track[track]);
        scope_free(interruptions->of_event_loop[track]);
        VECTOR_FREE(&interruptions->runs_of_track[track]);
    }
    memory_free(interruptions->of_process);
    memory_free(interruptions->of_track);
    memory_free(interruptions->of_event_loop);
    memory_free(interruptions->runs_of_track);
    VECTOR_FREE(&interruptions->found);
    memory_free(interruptions);
}

struct exposure interruptions_exposure(struct interruptions *interruptions, uint32_t span) {
    const struct trace *trace = interruptions->trace;
    track_id track = trace->spans.track[span];
    bool is_async = catalog_track(&trace->catalog, track)->kind == TRACK_ASYNC;
    const struct async_origin *origin = is_async ? trace_async_origin(trace, span) : NULL;
    if (origin) {
        track = origin->begin_thread;
    }
    struct exposure exposure = {
        .process = process_scope(interruptions, catalog_track(&trace->catalog, track)->process),
        .track = &empty_scope,
    };
    if (is_async && (!origin || origin->begin_thread != origin->end_thread)) {
        return exposure;
    }
    struct interruption_scope **scope =
        is_async ? &interruptions->of_event_loop[track] : &interruptions->of_track[track];
    if (!*scope) {
        *scope = track_scope_create(interruptions, track, !is_async);
    }
    exposure.track = *scope;
    return exposure;
}

struct exposure exposure_to_pauses(struct exposure exposure) {
    return (struct exposure){exposure.process, &empty_scope};
}

static bool layer_is_hit(const struct layer *layer, int64_t from_ns, int64_t to_ns) {
    size_t index = layer_find(layer, from_ns);
    return index < layer->stretches.count && layer->stretches.items[index].start_ns < to_ns;
}

bool exposure_is_hit(struct exposure exposure, int64_t from_ns, int64_t to_ns) {
    return layer_is_hit(&exposure.process->all, from_ns, to_ns) ||
           layer_is_hit(&exposure.track->all, from_ns, to_ns);
}

static void scope_measure(struct interruptions *interruptions,
                          const struct interruption_scope *scope, const struct layer *pauses,
                          int64_t from_ns, int64_t to_ns) {
    for (size_t i = 0; i < scope->layers.count; i++) {
        const struct layer *layer = &scope->layers.items[i];
        int64_t duration_ns = layer_total_until_ns(layer, pauses, to_ns) -
                              layer_total_until_ns(layer, pauses, from_ns);
        if (duration_ns) {
            VECTOR_PUSH(&interruptions->found, (struct interruption){layer->by, duration_ns});
        }
    }
}

struct interruption_list interruptions_measure(struct interruptions *interruptions,
                                               struct exposure exposure, int64_t from_ns,
                                               int64_t to_ns) {
    interruptions->found.count = 0;
    scope_measure(interruptions, exposure.process, &empty_scope.all, from_ns, to_ns);
    scope_measure(interruptions, exposure.track, &exposure.process->all, from_ns, to_ns);
    return (struct interruption_list){interruptions->found.items, interruptions->found.count};
}
