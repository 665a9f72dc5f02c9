#include "analyze/diff/run.h"

#include "analyze/diff/cpu_time.h"
#include "model/table/deferral.h"
#include "model/types/catalog_queries.h"

#include <math.h>

/* An unfinished span is overdue once it is this many times as old as the longest that finished. */
enum {
    OVERDUE_FACTOR = 2
};

static const enum metric_id gc_time_metrics[GC_TIME_COUNT] = {
    [GC_TIME_PAUSE] = METRIC_PAUSE_TOTAL,     [GC_TIME_PARALLEL] = METRIC_PARALLEL,
    [GC_TIME_STALL] = METRIC_STALL,           [GC_TIME_INCREMENTAL] = METRIC_INCREMENTAL,
    [GC_TIME_CONCURRENT] = METRIC_CONCURRENT, [GC_TIME_SAFEPOINT] = METRIC_SAFEPOINT,
};

struct addition {
    struct diff *diff;
    struct rules *rules;
    metric_set metrics;
    const struct run *run;
    bool is_partial;
    bool has_figures;
};

static void add_value(struct addition *addition, struct subject subject, enum metric_id metric,
                      int64_t value) {
    if (value != UNKNOWN && addition->metrics & METRIC_BIT(metric) &&
        !(addition->is_partial && diff_metrics[metric].is_sum)) {
        diff_add_value(addition->diff, addition->run->id, subject, metric, (double)value);
        addition->has_figures = true;
    }
}

/* The spans of one name. */
struct name_spans {
    struct durations durations;
    struct durations cpu_times;
    int64_t total_ns;
    int64_t self_ns;
    int64_t cpu_ns;
    VECTOR(int64_t) unfinished_ages_ns;
};

struct run_spans {
    VECTOR(struct name_spans) names; /* by subject */
    struct subject_table subjects;
    struct map index;
    double self_ns; /* of all names: the time that the run spent in spans */
    uint64_t count;
};

static struct name_spans *spans_of_name(struct run_spans *all, const struct addition *addition,
                                        uint32_t row) {
    const struct trace *trace = addition->run->trace;
    const struct catalog *catalog = &trace->catalog;
    string_id name = trace->spans.name[row];
    string_id category = trace->spans.category[row];
    bool is_async = catalog_track(catalog, trace->spans.track[row])->kind == TRACK_ASYNC;
    uint32_t *place = map_place(&all->index, map_pair(name, category), is_async);
    if (*place == MAP_ABSENT) {
        struct subject subject = {is_async ? SUBJECT_ASYNC_SPAN : SUBJECT_SPAN,
                                  catalog_text(catalog, name), catalog_text(catalog, category)};
        if (addition->run->id.side == SIDE_BASE) {
            subject.name = rules_new_name(addition->rules, subject.name);
        }
        *place = subject_table_number(&all->subjects, subject);
        VECTOR_EXTEND(&all->names, all->subjects.subjects.count);
    }
    return &all->names.items[*place];
}

struct gathering {
    struct run_spans *all;
    const struct addition *addition;
    struct cpu_times cpu_times;
};

static void gather_rows(void *context, uint32_t first, uint32_t end) {
    const struct gathering *gathering = context;
    struct run_spans *all = gathering->all;
    const struct addition *addition = gathering->addition;
    const struct trace *trace = addition->run->trace;
    bool wants_cpu = addition->metrics & METRICS_OF_CPU;
    const struct span_columns *spans = &trace->spans;
    for (uint32_t row = first; row < end; row++) {
        if (spans->flags[row] & SPAN_INSTANT) {
            continue;
        }
        struct name_spans *name = spans_of_name(all, addition, row);
        if (spans->duration_ns[row] == UNKNOWN) {
            int64_t end_ns = track_last_alive_ns(&trace->catalog, spans->track[row]);
            VECTOR_PUSH(&name->unfinished_ages_ns, end_ns - spans->start_ns[row]);
            continue;
        }
        durations_add(&name->durations, spans->duration_ns[row]);
        name->total_ns = add_saturating(name->total_ns, spans->duration_ns[row]);
        name->self_ns = add_saturating(name->self_ns, spans->self_ns[row]);
        all->self_ns += (double)spans->self_ns[row];
        all->count++;
        int64_t cpu_ns = wants_cpu ? cpu_times_of_span(&gathering->cpu_times, row) : UNKNOWN;
        if (cpu_ns != UNKNOWN) {
            durations_add(&name->cpu_times, cpu_ns);
            name->cpu_ns = add_saturating(name->cpu_ns, cpu_ns);
        }
    }
}

static void gather_spans(struct run_spans *all, const struct addition *addition) {
    const struct trace *trace = addition->run->trace;
    struct gathering gathering = {all, addition, cpu_times_create(trace)};
    VECTOR_RESERVE(&all->names, 1);
    gather_rows(&gathering, 0, (uint32_t)trace->spans.count);
    trace_visit_deferred(trace, gather_rows, &gathering);
    cpu_times_free(&gathering.cpu_times);
}

static void add_name(struct addition *addition, const struct run_spans *all, struct subject subject,
                     struct name_spans *name) {
    int64_t count = (int64_t)durations_count(&name->durations);
    struct distribution wall = durations_distribution(&name->durations);
    struct name_work work = {
        .finished = (uint64_t)count,
        .unfinished = name->unfinished_ages_ns.count,
        .time_share = all->self_ns > 0 ? fmin((double)name->total_ns / all->self_ns, 1) : 0,
        .count_share = count ? (double)count / (double)all->count : 0,
    };
    for (size_t i = 0; i < work.unfinished; i++) {
        work.overdue += name->unfinished_ages_ns.items[i] / OVERDUE_FACTOR > wall.max_ns;
    }
    rules_add_work(addition->rules, addition->run->id.side, subject, work);
    if (!count) {
        return;
    }
    add_value(addition, subject, METRIC_P50, wall.p50_ns);
    add_value(addition, subject, METRIC_P90, wall.p90_ns);
    add_value(addition, subject, METRIC_P99, wall.p99_ns);
    add_value(addition, subject, METRIC_MEAN, name->total_ns / count);
    add_value(addition, subject, METRIC_TOTAL, name->total_ns);
    add_value(addition, subject, METRIC_SELF, name->self_ns);
    add_value(addition, subject, METRIC_SPAN_COUNT, count);
    if (durations_count(&name->cpu_times)) {
        add_value(addition, subject, METRIC_CPU, name->cpu_ns);
        add_value(addition, subject, METRIC_CPU_P50,
                  durations_distribution(&name->cpu_times).p50_ns);
    }
}

static void add_spans(struct addition *addition) {
    struct run_spans all = {0};
    gather_spans(&all, addition);
    for (size_t i = 0; i < all.names.count; i++) {
        struct name_spans *name = &all.names.items[i];
        add_name(addition, &all, all.subjects.subjects.items[i], name);
        durations_free(&name->durations);
        durations_free(&name->cpu_times);
        VECTOR_FREE(&name->unfinished_ages_ns);
    }
    VECTOR_FREE(&all.names);
    subject_table_free(&all.subjects);
    map_free(&all.index);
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
        int64_t time_ns =
            time == GC_TIME_SAFEPOINT ? collector->safepoint_ns : collector->time_ns[time];
        bool is_known = pool->time_ns[time] != UNKNOWN && time_ns != UNKNOWN;
        pool->time_ns[time] = is_known ? add_saturating(pool->time_ns[time], time_ns) : UNKNOWN;
    }
}

static void add_collectors(struct addition *addition) {
    const struct gc_model *gc = addition->run->gc;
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
        add_value(addition, subject, METRIC_PAUSE_P50, pauses.p50_ns);
        add_value(addition, subject, METRIC_PAUSE_P99, pauses.p99_ns);
        add_value(addition, subject, METRIC_PAUSE_MAX, pauses.max_ns);
        add_value(addition, subject, METRIC_CYCLES, pool->cycle_count);
        for (enum gc_time time = 0; time < GC_TIME_COUNT; time++) {
            add_value(addition, subject, gc_time_metrics[time], pool->time_ns[time]);
        }
        durations_free(&pool->pauses);
    }
    memory_free(pools);
    string_pool_free(&names);
}

static struct run_outcome outcome_of(const struct catalog *catalog) {
    struct run_outcome outcome = {0};
    for (size_t i = 0; i < catalog->sources.count; i++) {
        const struct source *source = &catalog->sources.items[i];
        outcome.crashed |= source->state == SOURCE_CRASHED || source->state == SOURCE_CUT;
        outcome.lost_events |= source->dropped || source->overwritten || source->stopped_early ||
                               source->state == SOURCE_LIVE;
    }
    for (size_t i = 0; i < catalog->processes.count; i++) {
        const struct process *process = &catalog->processes.items[i];
        outcome.crashed |= process->crashed || process->ending == ENDING_SIGNALED;
        outcome.failed |= process->ending == ENDING_EXITED && process->exit_status != 0;
    }
    outcome.lost_events |= catalog->losses.count > 0;
    return outcome;
}

bool diff_run_is_partial(const struct trace *trace) {
    struct run_outcome outcome = outcome_of(&trace->catalog);
    return outcome.crashed || outcome.lost_events;
}

bool diff_add_run(struct diff *diff, struct rules *rules, metric_set metrics,
                  const struct run *run) {
    struct run_outcome outcome = outcome_of(&run->trace->catalog);
    outcome.path = run->path;
    rules_add_run(rules, run->id.side, outcome);
    struct addition addition = {diff, rules, metrics, run,
                                .is_partial = diff_run_is_partial(run->trace)};
    add_spans(&addition);
    add_collectors(&addition);
    diff->runs[run->id.side] += addition.has_figures;
    return addition.has_figures;
}
