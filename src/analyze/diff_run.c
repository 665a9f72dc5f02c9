/* The figures that one run gives to a diff. */
#include "analyze/diff_run.h"

#include "analyze/trace_summary.h"

static const struct metric p50 = {"p50_ns", "p50", METRIC_TIME};
static const struct metric p99 = {"p99_ns", "p99", METRIC_TAIL_TIME};
static const struct metric total = {"total_ns", "total", METRIC_TIME};
static const struct metric pause_p50 = {"pause_p50_ns", "pause p50", METRIC_TIME};
static const struct metric pause_p99 = {"pause_p99_ns", "pause p99", METRIC_TAIL_TIME};
static const struct metric pause_max = {"pause_max_ns", "pause max", METRIC_TAIL_TIME};
static const struct metric cycles = {"cycles", "cycles", METRIC_COUNT};
static const struct metric gc_times[GC_TIME_COUNT] = {
    [GC_TIME_PAUSE] = {"pause_total_ns", "pause total", METRIC_TIME},
    [GC_TIME_PARALLEL] = {"parallel_ns", "parallel", METRIC_TIME},
    [GC_TIME_STALL] = {"stall_ns", "stalls", METRIC_TIME},
    [GC_TIME_INCREMENTAL] = {"incremental_ns", "incremental", METRIC_TIME},
    [GC_TIME_CONCURRENT] = {"concurrent_ns", "concurrent", METRIC_TIME},
};

struct run {
    struct diff *diff;
    enum side side;
    bool is_partial;
    bool has_figures;
};

static void add_known(struct run *run, struct subject subject, const struct metric *metric,
                      int64_t value) {
    if (value != UNKNOWN) {
        diff_add_value(run->diff, run->side, subject, metric, (double)value);
        run->has_figures = true;
    }
}

static void add_sum(struct run *run, struct subject subject, const struct metric *metric,
                    int64_t value) {
    add_known(run, subject, metric, run->is_partial ? UNKNOWN : value);
}

static void add_spans(struct run *run, const struct trace *trace) {
    struct summary *summary = trace_summarise(trace, false);
    for (size_t i = 0; i < summary->rows.count; i++) {
        const struct summary_row *row = &summary->rows.items[i];
        struct subject subject = {
            .kind = row->is_async ? SUBJECT_ASYNC_SPAN : SUBJECT_SPAN,
            .name = catalog_text(&trace->catalog, row->name),
            .category = catalog_text(&trace->catalog, row->category),
        };
        if (row->count) {
            add_known(run, subject, &p50, row->distribution.p50_ns);
            add_known(run, subject, &p99, row->distribution.p99_ns);
            add_sum(run, subject, &total, row->total_ns);
        }
    }
    summary_free(summary);
}

/* Pids and threads differ from run to run, so collectors of one name are taken together. */
struct named_collectors {
    const char *name;
    struct durations pauses;
    int64_t cycle_count;
    int64_t time_ns[GC_TIME_COUNT];
};

static void pool_collector(struct named_collectors *pool, const struct gc_model *gc,
                           const struct gc_collector *collector) {
    for (uint32_t i = 0; i < collector->pauses.count; i++) {
        durations_add(&pool->pauses, gc->pauses.items[collector->pauses.first + i].duration_ns);
    }
    pool->cycle_count += collector->cycle_count;
    for (enum gc_time time = 0; time < GC_TIME_COUNT; time++) {
        bool is_known = pool->time_ns[time] != UNKNOWN && collector->time_ns[time] != UNKNOWN;
        pool->time_ns[time] =
            is_known ? add_saturating(pool->time_ns[time], collector->time_ns[time]) : UNKNOWN;
    }
}

static void add_collectors(struct run *run, const struct gc_model *gc) {
    struct string_pool names = {0};
    /* By the name's number, which starts from 1. */
    struct named_collectors *pools = memory_allocate(gc->collectors.count + 1, sizeof *pools);
    for (size_t i = 0; i < gc->collectors.count; i++) {
        const struct gc_collector *collector = &gc->collectors.items[i];
        string_id name = string_intern_text(&names, collector->name);
        pools[name].name = collector->name;
        pool_collector(&pools[name], gc, collector);
    }
    for (size_t i = 0; i <= gc->collectors.count; i++) {
        struct named_collectors *pool = &pools[i];
        if (!pool->name) {
            continue;
        }
        struct subject subject = {SUBJECT_COLLECTOR, pool->name, GC_CATEGORY};
        struct distribution pauses = durations_distribution(&pool->pauses);
        add_known(run, subject, &pause_p50, pauses.p50_ns);
        add_known(run, subject, &pause_p99, pauses.p99_ns);
        add_known(run, subject, &pause_max, pauses.max_ns);
        add_sum(run, subject, &cycles, pool->cycle_count);
        for (enum gc_time time = 0; time < GC_TIME_COUNT; time++) {
            add_sum(run, subject, &gc_times[time], pool->time_ns[time]);
        }
        durations_free(&pool->pauses);
    }
    memory_free(pools);
    string_pool_free(&names);
}

bool diff_run_is_partial(const struct trace *run) {
    for (size_t i = 0; i < run->catalog.sources.count; i++) {
        const struct source *source = &run->catalog.sources.items[i];
        if (source->state != SOURCE_CLEAN || source->dropped || source->overwritten) {
            return true;
        }
    }
    return false;
}

bool diff_add_run(struct diff *diff, enum side side, const struct trace *trace,
                  const struct gc_model *gc) {
    struct run run = {diff, side, .is_partial = diff_run_is_partial(trace)};
    add_spans(&run, trace);
    add_collectors(&run, gc);
    diff->runs[side] += run.has_figures;
    return run.has_figures;
}
