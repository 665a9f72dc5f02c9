#include "analyze/diff/regressions.h"

#include "base/sort.h"

#include <math.h>
#include <string.h>

enum {
    MOST_REGRESSIONS = 5,
    TRIMMED_ONE_IN = 5, /* of the runs, at each end: a disturbed run must not invent a cause */
};

/* With a smaller rise in the mean, as when there are only more spans, shares would be noise. */
static const double least_rise = 0.01;

static bool loses_more(const void *a, const void *b, const void *context) {
    (void)context;
    const struct ratio_estimate *first = &(*(const struct figure *const *)a)->estimate;
    const struct ratio_estimate *second = &(*(const struct figure *const *)b)->estimate;
    return first->after - first->before > second->after - second->before;
}

static struct regression *find_regression(struct regressions *regressions, const char *name) {
    for (size_t i = 0; i < regressions->list.count; i++) {
        if (strcmp(regressions->list.items[i].name, name) == 0) {
            return &regressions->list.items[i];
        }
    }
    return NULL;
}

void regressions_choose(struct regressions *regressions, const struct diff *diff) {
    VECTOR(const struct figure *) slower = {0};
    for (size_t i = 0; i < diff->figures.count; i++) {
        const struct figure *figure = &diff->figures.items[i];
        if (figure->verdict == VERDICT_SLOWER && figure->subject.kind != SUBJECT_COLLECTOR) {
            VECTOR_PUSH(&slower, figure);
        }
    }
    VECTOR_SORT(&slower, loses_more, NULL);
    for (size_t i = 0; i < slower.count; i++) {
        const char *name = slower.items[i]->subject.name;
        bool is_tail = slower.items[i]->metric->kind == METRIC_TAIL_TIME;
        bool is_cpu = METRIC_BIT(slower.items[i]->metric - diff_metrics) & METRICS_OF_CPU;
        struct regression *known = find_regression(regressions, name);
        if (known) {
            known->is_slow_only &= is_tail;
            known->is_cpu_only &= is_cpu;
        } else if (regressions->list.count < MOST_REGRESSIONS) {
            VECTOR_PUSH(&regressions->list,
                        (struct regression){name, .is_slow_only = is_tail, .is_cpu_only = is_cpu});
        }
    }
    VECTOR_FREE(&slower);
}

static const char *keep_text(struct regressions *regressions, const char *text) {
    return text ? string_text(&regressions->texts, string_intern_text(&regressions->texts, text))
                : NULL;
}

static uint32_t find_cause(struct regressions *regressions, size_t number,
                           const struct cause *cause) {
    struct regression *regression = &regressions->list.items[number];
    struct text identity = {0};
    cause_identify(cause, &identity);
    string_id label = string_intern_text(&regressions->texts, text_string(&identity));
    text_free(&identity);
    uint32_t *place = map_place(&regressions->cause_index, number, label);
    if (*place == MAP_ABSENT) {
        *place = (uint32_t)regression->causes.count;
        struct cause_change change = {
            .label = string_text(&regressions->texts, label),
            .kind = cause_kind_name(cause->kind),
            .name = keep_text(regressions, cause->name),
            .reason = cause_reason_name(cause),
            .call = keep_text(regressions, cause->call),
        };
        VECTOR_PUSH(&regression->causes, change);
    }
    return *place;
}

static double count_spans(const struct trace *trace, const char *name) {
    string_id id = string_find(&trace->catalog.strings, name);
    size_t count = 0;
    for (uint32_t row = 0; row < trace->spans.count; row++) {
        count += trace->spans.name[row] == id && trace_span_is_finished(trace, row) &&
                 !catalog_before_window(&trace->catalog, trace->spans.start_ns[row]);
    }
    return (double)count;
}

static bool is_wait(const struct cause *cause) {
    return cause->kind == CAUSE_OFF_CPU || cause->kind == CAUSE_SUSPENDED ||
           cause->kind == CAUSE_QUEUED;
}

void regressions_add_run(struct regressions *regressions, const struct rules *rules, enum side side,
                         const struct trace *trace, const struct selection *subjects) {
    struct warnings known = {0}; /* from the first reading */
    struct gc_model *gc = gc_model_build(trace, NULL, &known);
    struct explainer *explainer = explainer_create(trace, gc, subjects);
    for (size_t number = 0; number < regressions->list.count; number++) {
        struct regression *regression = &regressions->list.items[number];
        const char *name =
            side == SIDE_BASE ? rules_base_name(rules, regression->name) : regression->name;
        struct run_breakdown run = {.count = count_spans(trace, name)};
        if (run.count == 0) {
            continue;
        }
        struct causes causes = explain_breakdown(explainer, name, regression->is_slow_only);
        VECTOR_RESERVE(&run.cause_ns, causes.count + 1);
        for (size_t i = 0; i < causes.count; i++) {
            struct cause cause = causes.items[i];
            if (regression->is_cpu_only && is_wait(&cause)) {
                continue;
            }
            if (side == SIDE_BASE && cause.name) {
                cause.name = rules_new_name(rules, cause.name);
            }
            uint32_t index = find_cause(regressions, number, &cause);
            VECTOR_EXTEND(&run.cause_ns, (size_t)index + 1);
            run.cause_ns.items[index] += cause.extra_ns;
            run.mean_ns += cause.extra_ns;
        }
        VECTOR_PUSH(&regression->runs[side], run);
        causes_free(&causes);
    }
    explainer_free(explainer);
    gc_model_free(gc);
    warnings_free(&known);
}

static bool run_before(const void *a, const void *b, const void *context) {
    (void)context;
    return ((const struct run_breakdown *)a)->mean_ns < ((const struct run_breakdown *)b)->mean_ns;
}

static void average_runs(struct regression *regression, enum side side) {
    VECTOR_SORT(&regression->runs[side], run_before, NULL);
    size_t count = regression->runs[side].count;
    size_t trimmed = count / TRIMMED_ONE_IN;
    double kept = (double)(count - 2 * trimmed);
    for (size_t i = trimmed; i < count - trimmed; i++) {
        const struct run_breakdown *run = &regression->runs[side].items[i];
        regression->count[side] += run->count / kept;
        regression->mean_ns[side] += run->mean_ns / kept;
        for (size_t cause = 0; cause < run->cause_ns.count; cause++) {
            regression->causes.items[cause].mean_ns[side] += run->cause_ns.items[cause] / kept;
        }
    }
}

static bool cause_before(const void *a, const void *b, const void *context) {
    (void)context;
    return cause_change_extra_ns(a) > cause_change_extra_ns(b);
}

void regressions_finish(struct regressions *regressions) {
    for (size_t number = 0; number < regressions->list.count; number++) {
        struct regression *regression = &regressions->list.items[number];
        average_runs(regression, SIDE_BASE);
        average_runs(regression, SIDE_NEW);
        double extra_ns = regression->mean_ns[SIDE_NEW] - regression->mean_ns[SIDE_BASE];
        bool has_risen = extra_ns > least_rise * regression->mean_ns[SIDE_BASE];
        for (size_t i = 0; i < regression->causes.count; i++) {
            struct cause_change *cause = &regression->causes.items[i];
            cause->share = has_risen ? cause_change_extra_ns(cause) / extra_ns : NAN;
        }
        VECTOR_SORT(&regression->causes, cause_before, NULL);
    }
}

void regressions_free(struct regressions *regressions) {
    for (size_t number = 0; number < regressions->list.count; number++) {
        struct regression *regression = &regressions->list.items[number];
        for (enum side side = 0; side < SIDE_COUNT; side++) {
            for (size_t i = 0; i < regression->runs[side].count; i++) {
                VECTOR_FREE(&regression->runs[side].items[i].cause_ns);
            }
            VECTOR_FREE(&regression->runs[side]);
        }
        VECTOR_FREE(&regression->causes);
    }
    VECTOR_FREE(&regressions->list);
    string_pool_free(&regressions->texts);
    map_free(&regressions->cause_index);
}
