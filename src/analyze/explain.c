#include "analyze/explain.h"

#include "analyze/explain/charge/walk.h"
#include "analyze/explain/compare/meanwhile.h"
#include "analyze/explain/compare/start_wait.h"
#include "analyze/explain/compare/values.h"
#include "analyze/explain/compare/waits.h"

#include <math.h>
#include <string.h>

/* A cause with at least this share of a span's time is kept in the span's window. */
static const double least_culprit_share = 0.1;

struct explainer {
    const struct trace *trace;
    struct track_lookup lookup;
    struct charge_sources sources;
    struct picker picker;
    struct causes span_causes;
};

struct explainer *explainer_create(const struct trace *trace, const struct gc_model *gc,
                                   const struct selection *subjects) {
    struct explainer *explainer = memory_allocate(1, sizeof *explainer);
    explainer->trace = trace;
    track_lookup_init(&explainer->lookup, trace);
    explainer->sources.lookup = &explainer->lookup;
    explainer->sources.interruptions = interruptions_create(trace, gc);
    caused_work_init(&explainer->sources.caused, trace);
    picker_init(&explainer->picker, &explainer->lookup, subjects);
    return explainer;
}

void explainer_choose(struct explainer *explainer, const struct slow_choice *choice) {
    picker_choose(&explainer->picker, choice);
}

void explainer_use_excerpt(struct explainer *explainer, const struct excerpt *excerpt) {
    explainer->picker.excerpt = excerpt;
}

void explainer_free(struct explainer *explainer) {
    causes_free(&explainer->span_causes);
    picker_free(&explainer->picker);
    caused_work_free(&explainer->sources.caused);
    interruptions_free(explainer->sources.interruptions);
    track_lookup_free(&explainer->lookup);
    memory_free(explainer);
}

const struct causes *explain_span(struct explainer *explainer, uint32_t row) {
    causes_free(&explainer->span_causes);
    explainer->span_causes = walk_span(&explainer->sources, row);
    return &explainer->span_causes;
}

static void insert_worst(struct explanation *explanation, const struct subject *subject) {
    size_t rank = explanation->worst_count;
    explanation->worst_count += rank < EXPLAIN_WORST_COUNT;
    for (; rank > 0 && explanation->worst[rank - 1].duration_ns < subject->duration_ns; rank--) {
        if (rank < EXPLAIN_WORST_COUNT) {
            explanation->worst[rank] = explanation->worst[rank - 1];
        }
    }
    if (rank < EXPLAIN_WORST_COUNT) {
        explanation->worst[rank] =
            (struct worst_span){.row = subject->row, .duration_ns = subject->duration_ns};
    }
}

static void frame_worst(struct explainer *explainer, struct worst_span *worst) {
    const struct trace *trace = explainer->trace;
    worst->from_ns = trace->spans.start_ns[worst->row] - trace_start_ns(trace);
    worst->to_ns = worst->from_ns + time_max(worst->duration_ns, 1);
    const struct causes *causes = explain_span(explainer, worst->row);
    for (size_t i = 0; i < causes->count && causes->items[i].share >= least_culprit_share; i++) {
        if (causes->items[i].example != NONE) {
            worst_span_include(worst, trace, causes->items[i].example);
        }
    }
}

static void describe_slow(struct explainer *explainer, const struct subjects *subjects,
                          struct explanation *explanation) {
    explanation->examined_slow_count = subjects->slow_count;
    explanation->examined_typical_count = subjects->list.count - subjects->slow_count;
    explanation->sampling_error = subjects->sampling_error;
    explanation->context = CONTEXT_FULL;
    for (size_t i = 0; i < subjects->list.count; i++) {
        const struct subject *subject = &subjects->list.items[i];
        if (subject->is_slow) {
            track_id track = explainer->trace->spans.track[subject->row];
            enum context_coverage context = track_lookup_coverage(&explainer->lookup, track);
            explanation->is_threadless |=
                catalog_track(&explainer->trace->catalog, track)->kind == TRACK_ASYNC &&
                (!subjects->are_sequential ||
                 explain_home_track(explainer->trace, subject->row) == track);
            explanation->context = context < explanation->context ? context : explanation->context;
            insert_worst(explanation, subject);
        }
    }
    for (size_t i = 0; i < explanation->worst_count; i++) {
        frame_worst(explainer, &explanation->worst[i]);
    }
}

/* Shares of a difference that is nearly nothing would be huge, and would mean nothing. */
static void withhold_shares(struct causes *causes) {
    for (size_t i = 0; i < causes->count; i++) {
        causes->items[i].share = NAN;
        for (size_t k = 0; k < causes->items[i].function_count; k++) {
            causes->items[i].functions[k].share = NAN;
        }
        if (causes->items[i].common_caller) {
            causes->items[i].common_caller->share = NAN;
        }
    }
}

/* Of course the key by which the slow spans were chosen marks them. */
static void drop_chosen_key(const char *key, struct explanation *explanation) {
    size_t kept = 0;
    for (size_t i = 0; i < explanation->values.count; i++) {
        if (!key || strcmp(explanation->values.items[i].key, key) != 0) {
            explanation->values.items[kept++] = explanation->values.items[i];
        }
    }
    explanation->values.count = kept;
}

static void compare_subjects(const struct explainer *explainer, const struct subjects *subjects,
                             struct explanation *explanation) {
    struct bursts bursts = bursts_find(subjects, NULL);
    values_explain(subjects, &bursts, explanation);
    drop_chosen_key(explainer->picker.choice.where_key, explanation);
    meanwhile_explain(subjects, &bursts, picker_read_ns(&explainer->picker), explanation);
    bursts_free(&bursts);
}

static struct explanation explain_durations(struct explainer *explainer,
                                            struct name_durations *durations) {
    struct explanation explanation = {
        .name = catalog_text(&explainer->trace->catalog, durations->name)};
    struct division division = division_make(durations, &explainer->picker.choice);
    division_describe(&division, durations, &explanation);
    if (!division.slow_count) {
        return explanation;
    }
    struct subjects subjects = subjects_gather(&explainer->picker, durations->name, &division);
    describe_slow(explainer, &subjects, &explanation);
    explanation.causes = walk_subjects(&explainer->sources, &subjects);
    waits_explain(&subjects, &explanation);
    start_wait_explain(&subjects, &explanation);
    if (explanation.has_tail) {
        compare_subjects(explainer, &subjects, &explanation);
    } else {
        withhold_shares(&explanation.causes);
    }
    subjects_free(&subjects);
    return explanation;
}

/* An excerpt knows the durations of the whole trace, but not which spans fired. Otherwise they are
 * put in `measured`. */
static const struct duration_table *durations_of(const struct explainer *explainer, string_id name,
                                                 struct duration_table *measured) {
    if (explainer->picker.excerpt && !explainer->picker.fired_names.count) {
        return &explainer->picker.excerpt->scan->durations;
    }
    picker_measure(&explainer->picker, name, measured);
    return measured;
}

struct explanation explain_name(struct explainer *explainer, const char *name) {
    struct explanation explanation = {.name = name};
    string_id id = string_find(&explainer->trace->catalog.strings, name);
    if (id == STRING_ABSENT) {
        return explanation;
    }
    struct duration_table measured = {0};
    struct name_durations *durations =
        duration_table_find(durations_of(explainer, id, &measured), id);
    if (durations) {
        explanation = explain_durations(explainer, durations);
    }
    duration_table_free(&measured);
    return explanation;
}

struct explanations explain_worst_tails(struct explainer *explainer, size_t max_count) {
    struct duration_table measured = {0};
    const struct duration_table *table = durations_of(explainer, STRING_ABSENT, &measured);
    name_vector names = duration_table_worst_tails(table, &explainer->picker.choice, max_count);
    struct explanations worst = {memory_allocate(names.count, sizeof *worst.items), names.count};
    for (size_t i = 0; i < names.count; i++) {
        worst.items[i] = explain_durations(explainer, duration_table_find(table, names.items[i]));
    }
    VECTOR_FREE(&names);
    duration_table_free(&measured);
    return worst;
}

struct causes explain_breakdown(struct explainer *explainer, const char *name, bool slow_only) {
    static const struct slow_choice all = {.rule = SLOW_ABOVE, .above_ns = -1};
    struct causes causes = {0};
    string_id id = string_find(&explainer->trace->catalog.strings, name);
    if (id == STRING_ABSENT) {
        return causes;
    }
    struct duration_table measured = {0};
    struct name_durations *durations =
        duration_table_find(durations_of(explainer, id, &measured), id);
    if (durations) {
        struct division division =
            division_make(durations, slow_only ? &explainer->picker.choice : &all);
        struct subjects subjects = subjects_gather(&explainer->picker, id, &division);
        subjects.subtracts_typical = false;
        causes = walk_subjects(&explainer->sources, &subjects);
        subjects_free(&subjects);
    }
    duration_table_free(&measured);
    return causes;
}
