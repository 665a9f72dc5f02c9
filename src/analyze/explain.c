/* Sorts the spans of a name into slow and typical, and finds the names with the worst tails. */
#include "analyze/explain.h"

#include "analyze/explain_parts.h"
#include "base/sort.h"

#include <math.h>

enum {
    SLOW_ONE_IN = 100,
    /* Rarer names have no tail to speak of, and are listed only if there are no others. */
    TAIL_MIN_COUNT = 20,
};

struct explainer {
    const struct trace *trace;
    const struct selection *selection; /* NULL if it picks every span */
    bool *picks_track;
    struct interruptions *interruptions;
};

struct explainer *explainer_create(const struct trace *trace, const struct gc_model *gc,
                                   const struct selection *subjects) {
    struct explainer *explainer = memory_allocate(1, sizeof *explainer);
    explainer->trace = trace;
    explainer->interruptions = interruptions_create(trace, gc);
    if (subjects && !selection_is_everything(subjects)) {
        explainer->selection = subjects;
        explainer->picks_track = memory_allocate(trace->catalog.tracks.count, sizeof(bool));
        for (track_id track = 0; track < trace->catalog.tracks.count; track++) {
            explainer->picks_track[track] = selection_has_track(subjects, &trace->catalog, track);
        }
    }
    return explainer;
}

void explainer_free(struct explainer *explainer) {
    interruptions_free(explainer->interruptions);
    memory_free(explainer->picks_track);
    memory_free(explainer);
}

track_id explain_home_track(const struct trace *trace, uint32_t row) {
    const struct async_origin *origin = trace_async_origin(trace, row);
    return origin ? origin->begin_thread : trace->spans.track[row];
}

static bool explainer_picks(const struct explainer *explainer, uint32_t row) {
    const struct trace *trace = explainer->trace;
    const struct selection *selection = explainer->selection;
    if (trace->spans.flags[row] & SPAN_INSTANT) {
        return false;
    }
    if (!selection) {
        return true;
    }
    return explainer->picks_track[explain_home_track(trace, row)] &&
           selection_has_name(selection, catalog_text(&trace->catalog, trace->spans.name[row])) &&
           selection_has_category(selection,
                                  catalog_text(&trace->catalog, trace->spans.category[row]));
}

/* Where some durations divide into slow and typical. */
struct division {
    size_t slow_count;
    int64_t border_ns;     /* all that are longer are slow */
    size_t slow_at_border; /* and so are this many that are just as long */
    long double slow_mean_ns;
    long double typical_mean_ns;
};

/* The 99th percentile is the last typical duration or the first slow one, so nothing is sorted. */
static struct division divide(const struct trace *trace, const uint32_t *rows, size_t count) {
    struct durations durations = {0};
    for (size_t i = 0; i < count; i++) {
        durations_add(&durations, trace->spans.duration_ns[rows[i]]);
    }
    struct division division = {
        .slow_count = (count + SLOW_ONE_IN - 1) / SLOW_ONE_IN,
        .border_ns = durations_distribution(&durations).p99_ns,
    };
    durations_free(&durations);

    long double total_ns = 0;
    long double slow_total_ns = 0;
    division.slow_at_border = division.slow_count;
    for (size_t i = 0; i < count; i++) {
        int64_t duration_ns = trace->spans.duration_ns[rows[i]];
        total_ns += duration_ns;
        if (duration_ns > division.border_ns) {
            slow_total_ns += duration_ns;
            division.slow_at_border--;
        }
    }
    slow_total_ns += (long double)division.border_ns * division.slow_at_border;
    size_t typical_count = count - division.slow_count;
    division.slow_mean_ns = slow_total_ns / division.slow_count;
    division.typical_mean_ns = typical_count ? (total_ns - slow_total_ns) / typical_count : 0;
    return division;
}

static bool slower_before(const void *a, const void *b, const void *context) {
    const int64_t *duration_ns = context;
    return duration_ns[*(const uint32_t *)a] > duration_ns[*(const uint32_t *)b];
}

static void assign_roles(struct subjects *subjects, const uint32_t *rows, size_t count,
                         struct division division) {
    const struct span_columns *spans = &subjects->trace->spans;
    subjects->roles = memory_allocate(spans->count, sizeof *subjects->roles);
    for (size_t i = 0; i < count; i++) {
        int64_t duration_ns = spans->duration_ns[rows[i]];
        enum role role = duration_ns > division.border_ns ? ROLE_SLOW : ROLE_TYPICAL;
        if (duration_ns == division.border_ns && division.slow_at_border) {
            division.slow_at_border--;
            role = ROLE_SLOW;
        }
        subjects->roles[rows[i]] = role;
        VECTOR_PUSH(&subjects->rows[role], rows[i]);
    }
    VECTOR_SORT(&subjects->rows[ROLE_SLOW], slower_before, spans->duration_ns);
}

static void explain_rows(struct explainer *explainer, string_id name, const uint32_t *rows,
                         struct explanation *explanation) {
    struct division division = divide(explainer->trace, rows, explanation->count);
    explanation->slow_count = division.slow_count;
    explanation->slow_ns = llroundl(division.slow_mean_ns);
    explanation->typical_ns = llroundl(division.typical_mean_ns);
    explanation->extra_ns = llroundl(division.slow_mean_ns - division.typical_mean_ns);

    struct subjects subjects = {.trace = explainer->trace, .name = name};
    assign_roles(&subjects, rows, explanation->count, division);
    for (size_t i = 0; i < subjects.rows[ROLE_SLOW].count && i < EXPLAIN_WORST_COUNT; i++) {
        explanation->worst[explanation->worst_count++] = subjects.rows[ROLE_SLOW].items[i];
    }
    explain_causes(&subjects, explainer->interruptions, explanation);
    explain_waits(&subjects, explanation);
    explain_values(&subjects, explanation);

    memory_free(subjects.roles);
    VECTOR_FREE(&subjects.rows[ROLE_SLOW]);
    VECTOR_FREE(&subjects.rows[ROLE_TYPICAL]);
}

static struct explanation explain_id(struct explainer *explainer, string_id name) {
    const struct trace *trace = explainer->trace;
    struct explanation explanation = {.name = catalog_text(&trace->catalog, name)};
    VECTOR(uint32_t) rows = {0};
    for (uint32_t row = 0; row < trace->spans.count; row++) {
        if (trace->spans.name[row] != name || !explainer_picks(explainer, row)) {
            continue;
        }
        if (trace_span_is_finished(trace, row)) {
            VECTOR_PUSH(&rows, row);
        } else {
            explanation.incomplete_count++;
        }
    }
    explanation.count = rows.count;
    if (rows.count) {
        explain_rows(explainer, name, rows.items, &explanation);
    }
    VECTOR_FREE(&rows);
    return explanation;
}

struct explanation explain_name(struct explainer *explainer, const char *name) {
    string_id id = string_find(&explainer->trace->catalog.strings, name);
    return id == STRING_ABSENT ? (struct explanation){.name = name} : explain_id(explainer, id);
}

struct tail {
    string_id name;
    bool is_rare;
    long double lost_ns; /* what the slow spans together took beyond typical ones */
};

static bool tail_before(const void *a, const void *b, const void *context) {
    (void)context;
    const struct tail *first = a;
    const struct tail *second = b;
    if (first->is_rare != second->is_rare) {
        return second->is_rare;
    }
    return first->lost_ns > second->lost_ns;
}

/* Returns the finished rows that are picked, by name. Those of name n end before ends[n]. */
static uint32_t *group_by_name(const struct explainer *explainer, uint32_t *ends) {
    const struct trace *trace = explainer->trace;
    for (uint32_t row = 0; row < trace->spans.count; row++) {
        if (trace_span_is_finished(trace, row) && explainer_picks(explainer, row)) {
            ends[trace->spans.name[row]]++;
        }
    }
    uint32_t total = 0;
    for (string_id name = 0; name < string_count(&trace->catalog.strings); name++) {
        uint32_t count = ends[name];
        ends[name] = total;
        total += count;
    }
    uint32_t *rows = memory_allocate(total, sizeof *rows);
    for (uint32_t row = 0; row < trace->spans.count; row++) {
        if (trace_span_is_finished(trace, row) && explainer_picks(explainer, row)) {
            rows[ends[trace->spans.name[row]]++] = row;
        }
    }
    return rows;
}

struct explanations explain_worst_tails(struct explainer *explainer, size_t max_count) {
    size_t name_count = string_count(&explainer->trace->catalog.strings);
    uint32_t *ends = memory_allocate(name_count, sizeof *ends);
    uint32_t *rows = group_by_name(explainer, ends);
    VECTOR(struct tail) tails = {0};
    for (string_id name = 0; name < name_count; name++) {
        uint32_t first = name ? ends[name - 1] : 0;
        uint32_t count = ends[name] - first;
        if (count < 2) {
            continue;
        }
        struct division division = divide(explainer->trace, rows + first, count);
        long double extra_ns = division.slow_mean_ns - division.typical_mean_ns;
        if (extra_ns >= 1) {
            struct tail tail = {name, count < TAIL_MIN_COUNT, extra_ns * division.slow_count};
            VECTOR_PUSH(&tails, tail);
        }
    }
    memory_free(rows);
    memory_free(ends);
    VECTOR_SORT(&tails, tail_before, NULL);

    size_t count = 0;
    while (count < tails.count && count < max_count &&
           tails.items[count].is_rare == tails.items[0].is_rare) {
        count++;
    }
    struct explanations worst = {memory_allocate(count, sizeof *worst.items), count};
    for (size_t i = 0; i < count; i++) {
        worst.items[i] = explain_id(explainer, tails.items[i].name);
    }
    VECTOR_FREE(&tails);
    return worst;
}

void explanation_free(struct explanation *explanation) {
    VECTOR_FREE(&explanation->causes);
    VECTOR_FREE(&explanation->waits);
    VECTOR_FREE(&explanation->values);
    arena_free(&explanation->keys);
}

void explanations_free(struct explanations *explanations) {
    for (size_t i = 0; i < explanations->count; i++) {
        explanation_free(&explanations->items[i]);
    }
    memory_free(explanations->items);
}

const char *cause_kind_name(enum cause_kind kind) {
    static const char *const names[] = {
        [CAUSE_GC] = "gc",     [CAUSE_SUSPENDED] = "suspended", [CAUSE_OFF_CPU] = "off_cpu",
        [CAUSE_SPAN] = "span", [CAUSE_SELF] = "self",
    };
    return names[kind];
}

void cause_describe(const struct cause *cause, struct text *text) {
    switch (cause->kind) {
    case CAUSE_GC:
        text_format(text, "gc %s (%s)", gc_time_name(cause->gc_time), cause->name);
        break;
    case CAUSE_SUSPENDED:
        text_add(text, "suspended (switched out)");
        break;
    case CAUSE_OFF_CPU:
        text_format(text, "off CPU in %s", cause->name);
        break;
    case CAUSE_SPAN:
        if (cause->caller) {
            text_format(text, "%s > ", cause->caller);
        }
        text_add(text, cause->name);
        break;
    case CAUSE_SELF:
        text_format(text, "%s itself", cause->name);
        break;
    }
}

const char *relation_symbol(enum relation relation) {
    static const char *const symbols[] = {
        [RELATION_EQUAL] = "=", [RELATION_AT_LEAST] = ">=", [RELATION_AT_MOST] = "<="};
    return symbols[relation];
}
