/* Compares two sets of runs, figure by figure, and decides a gate.
 *
 * Failing takes proof: a change that survives Holm's correction over all figures. Passing takes
 * evidence too: a figure is blind if its interval leaves room for a large regression, and the gate
 * does not pass on figures that are blind. */
#include "analyze/diff/diff.h"

#include "base/sort.h"

#include <math.h>

/* The chance of any false `slower` or `faster`. It is under the 5% that we promise, because real
 * noise is not quite log-normal. */
static const double false_alarm_level = 0.04;
/* The regression that a gate must be able to see, unless its limit is higher. */
static const double large_regression = 0.15;
/* A change of this many standard errors beyond the critical value is found nine times in ten. */
static const double power_errors = 1.28;

const char *verdict_name(enum verdict verdict) {
    static const char *const names[VERDICT_COUNT] = {
        [VERDICT_SLOWER] = "slower",   [VERDICT_FASTER] = "faster", [VERDICT_ADDED] = "added",
        [VERDICT_REMOVED] = "removed", [VERDICT_UNSURE] = "unsure", [VERDICT_SAME] = "same",
    };
    return names[verdict];
}

uint32_t subject_table_number(struct subject_table *table, struct subject subject) {
    string_id name = string_intern_text(&table->strings, subject.name);
    string_id category = string_intern_text(&table->strings, subject.category);
    uint32_t *number = map_place(&table->index, map_pair(name, category), subject.kind);
    if (*number == MAP_ABSENT) {
        *number = (uint32_t)table->subjects.count;
        subject.name = string_text(&table->strings, name);
        subject.category = string_text(&table->strings, category);
        VECTOR_PUSH(&table->subjects, subject);
    }
    return *number;
}

void subject_table_free(struct subject_table *table) {
    VECTOR_FREE(&table->subjects);
    string_pool_free(&table->strings);
    map_free(&table->index);
}

void diff_add_value(struct diff *diff, struct run_id run, struct subject subject,
                    enum metric_id metric, double value) {
    uint32_t number = subject_table_number(&diff->subjects, subject);
    uint32_t *index = map_place(&diff->figure_index, number, metric);
    if (*index == MAP_ABSENT) {
        *index = (uint32_t)diff->figures.count;
        VECTOR_PUSH(&diff->figures,
                    (struct figure){.subject = diff->subjects.subjects.items[number],
                                    .metric = &diff_metrics[metric]});
    }
    struct figure *figure = &diff->figures.items[*index];
    VECTOR_PUSH(&figure->values[run.side], value);
    VECTOR_PUSH(&figure->positions[run.side], run.position);
}

static struct measurements figure_side(const struct figure *figure, enum side side) {
    return (struct measurements){figure->values[side].items, figure->values[side].count};
}

/* The clock's tick: many tools write whole microseconds or milliseconds. */
static double figure_step(const struct figure *figure) {
    double step = figure->metric->kind != METRIC_COUNT ? 1e6 : 1;
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        for (size_t run = 0; run < figure->values[side].count; run++) {
            while (step > 1 && fmod(figure->values[side].items[run], step) != 0) {
                step /= 1000;
            }
        }
    }
    return step;
}

static bool figure_is_tested(const struct figure *figure) {
    return figure->compared_runs >= DIFF_MIN_RUNS;
}

/* Divides each pair by its base run, which takes out the drift that the two runs share. The base
 * side is then constant, and Welch's test becomes Student's on the pairs' ratios. Returns the
 * number of pairs, and with none leaves the estimate alone. */
static size_t figure_estimate_pairs(struct figure *figure, double step) {
    struct measurements before = figure_side(figure, SIDE_BASE);
    struct measurements after = figure_side(figure, SIDE_NEW);
    double level = fmax(geometric_mean(before, step), step / 2);
    double *levels = memory_allocate(before.count, sizeof *levels);
    double *scaled = memory_allocate(before.count, sizeof *scaled);
    size_t count = 0;
    for (size_t i = 0, k = 0; i < before.count && k < after.count;) {
        size_t base_position = figure->positions[SIDE_BASE].items[i];
        size_t new_position = figure->positions[SIDE_NEW].items[k];
        if (base_position == new_position) {
            levels[count] = level;
            scaled[count] =
                level * fmax(after.items[k], step / 2) / fmax(before.items[i], step / 2);
            count++;
        }
        i += base_position <= new_position;
        k += new_position <= base_position;
    }
    if (count) {
        figure->estimate = ratio_estimate((struct measurements){levels, count},
                                          (struct measurements){scaled, count}, step);
    }
    memory_free(levels);
    memory_free(scaled);
    return count;
}

static void figure_estimate(struct figure *figure, bool is_paired) {
    struct measurements before = figure_side(figure, SIDE_BASE);
    struct measurements after = figure_side(figure, SIDE_NEW);
    double step = figure_step(figure);
    struct ratio_estimate *estimate = &figure->estimate;
    if (before.count && after.count) {
        *estimate = ratio_estimate(before, after, step);
        size_t fewest = before.count < after.count ? before.count : after.count;
        figure->compared_runs = is_paired ? figure_estimate_pairs(figure, step) : fewest;
    } else {
        estimate->before = before.count ? geometric_mean(before, step) : NAN;
        estimate->after = after.count ? geometric_mean(after, step) : NAN;
        estimate->ratio = NAN;
    }
    /* The least drift can tip every run over to the next tick, so one tick proves nothing. */
    if (figure->metric->kind != METRIC_COUNT &&
        fabs(estimate->after - estimate->before) < 1.001 * step) {
        estimate->p_value = 1;
    }
    if (!figure_is_tested(figure)) {
        estimate->low = NAN;
        estimate->high = NAN;
        estimate->log_error = NAN;
        estimate->p_value = NAN;
    }
}

static bool figure_is_constant(const struct figure *figure) {
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        for (size_t run = 0; run < figure->values[side].count; run++) {
            if (figure->values[side].items[run] != figure->values[SIDE_BASE].items[0]) {
                return false;
            }
        }
    }
    return true;
}

static enum verdict figure_verdict(const struct figure *figure, double p_threshold,
                                   double tolerance) {
    const struct ratio_estimate *estimate = &figure->estimate;
    if (!figure->values[SIDE_BASE].count) {
        return VERDICT_ADDED;
    }
    if (!figure->values[SIDE_NEW].count) {
        return VERDICT_REMOVED;
    }
    if (!figure_is_tested(figure)) {
        return VERDICT_UNSURE;
    }
    if (estimate->p_value <= p_threshold) {
        return estimate->ratio > 1 ? VERDICT_SLOWER : VERDICT_FASTER;
    }
    /* A small count, or a time of a few ticks, has a wide interval even if it has never moved. */
    bool is_still = figure_is_constant(figure) || (estimate->before == 0 && estimate->after == 0);
    bool is_close = estimate->high <= 1 + tolerance && estimate->low >= 1 / (1 + tolerance);
    return is_close || is_still ? VERDICT_SAME : VERDICT_UNSURE;
}

static double figure_change(const struct figure *figure) {
    const struct ratio_estimate *estimate = &figure->estimate;
    if (isnan(estimate->ratio)) {
        return fmax(estimate->before, estimate->after);
    }
    return figure->verdict == VERDICT_FASTER ? 1 / estimate->ratio : estimate->ratio;
}

static bool figure_before(const void *a, const void *b, const void *context) {
    (void)context;
    const struct figure *first = a;
    const struct figure *second = b;
    if (first->verdict != second->verdict) {
        return first->verdict < second->verdict;
    }
    return figure_change(first) > figure_change(second);
}

static size_t fewest_runs(const struct diff *diff) {
    return diff->runs[SIDE_BASE] < diff->runs[SIDE_NEW] ? diff->runs[SIDE_BASE]
                                                        : diff->runs[SIDE_NEW];
}

/* How many runs would catch a large regression in a figure with this standard error. */
static size_t runs_to_see(const struct diff *diff, double log_error, size_t tested_count) {
    double runs = (double)fewest_runs(diff);
    double freedom = diff->is_paired ? runs - 1 : 2 * runs - 2;
    double critical = student_critical(false_alarm_level / (double)tested_count, freedom);
    double needed = runs * pow((critical + power_errors) * log_error / log1p(diff->blind_above), 2);
    return (size_t)ceil(fmin(fmax(needed, runs + 1), 1e6));
}

/* An interval that is wide by itself counts even if it lies low: luck may have put it there. */
static bool figure_is_blind(const struct figure *figure, double blind_above) {
    const struct ratio_estimate *estimate = &figure->estimate;
    return figure->verdict == VERDICT_UNSURE &&
           (!figure_is_tested(figure) ||
            estimate->high / fmin(estimate->ratio, 1) > 1 + blind_above);
}

/* Any real trace has a few figures that no number of runs will settle. So once there are as many
 * runs as advised, the gate gives up only if most figures are blind, or if one looks far slower. */
static enum gate decide_gate(struct diff *diff, size_t tested_count, double median_error,
                             bool breaks_rule) {
    size_t tested_blind_count = 0;
    bool is_blind_beyond_tails = false;
    bool has_suspect = false;
    for (size_t i = 0; i < diff->figures.count; i++) {
        const struct figure *figure = &diff->figures.items[i];
        if (figure->fails_gate) {
            return GATE_FAILED;
        }
        if (figure->is_blind) {
            tested_blind_count += figure_is_tested(figure);
            is_blind_beyond_tails |= figure->metric->kind != METRIC_TAIL_TIME;
            has_suspect |= figure->estimate.low > 1 + diff->blind_above;
        }
    }
    size_t one_sided = diff->verdict_counts[VERDICT_ADDED] + diff->verdict_counts[VERDICT_REMOVED];
    if (one_sided == diff->figures.count) {
        diff->runs_needed = DIFF_MIN_RUNS;
        return GATE_NOTHING_IN_COMMON;
    }
    if (breaks_rule) {
        return GATE_FAILED;
    }
    if (!tested_count) {
        diff->runs_needed = DIFF_MIN_RUNS;
        return GATE_TOO_FEW_RUNS;
    }
    if (fewest_runs(diff) < DIFF_ADVISED_RUNS && is_blind_beyond_tails) {
        diff->runs_needed = DIFF_ADVISED_RUNS;
        return GATE_TOO_NOISY;
    }
    if (tested_blind_count * 2 > tested_count) {
        diff->runs_needed = runs_to_see(diff, median_error, tested_count);
        return GATE_TOO_NOISY;
    }
    if (has_suspect) {
        diff->runs_needed = 2 * fewest_runs(diff);
        return GATE_TOO_NOISY;
    }
    return GATE_PASSED;
}

void diff_decide(struct diff *diff, double tolerance, bool breaks_rule) {
    double *p_values = memory_allocate(diff->figures.count, sizeof *p_values);
    double *errors = memory_allocate(diff->figures.count, sizeof *errors);
    size_t tested_count = 0;
    for (size_t i = 0; i < diff->figures.count; i++) {
        struct figure *figure = &diff->figures.items[i];
        figure_estimate(figure, diff->is_paired);
        if (figure_is_tested(figure)) {
            p_values[tested_count] = figure->estimate.p_value;
            errors[tested_count] = figure->estimate.log_error;
            tested_count++;
        }
    }
    double p_threshold = holm_threshold(p_values, tested_count, false_alarm_level);
    numbers_sort(errors, tested_count);
    double median_error = tested_count ? errors[tested_count / 2] : NAN;
    memory_free(p_values);
    memory_free(errors);

    diff->blind_above = fmax(tolerance, large_regression);
    for (size_t i = 0; i < diff->figures.count; i++) {
        struct figure *figure = &diff->figures.items[i];
        figure->verdict = figure_verdict(figure, p_threshold, tolerance);
        /* The slack keeps a change of exactly the limit from failing by a rounding error. */
        figure->fails_gate =
            figure->verdict == VERDICT_SLOWER && figure->estimate.ratio > 1 + tolerance + 1e-12;
        figure->is_blind = figure_is_blind(figure, diff->blind_above);
        diff->verdict_counts[figure->verdict]++;
        diff->blind_count += figure->is_blind;
    }
    VECTOR_SORT(&diff->figures, figure_before, NULL);
    diff->gate = decide_gate(diff, tested_count, median_error, breaks_rule);
}

void diff_free(struct diff *diff) {
    for (size_t i = 0; i < diff->figures.count; i++) {
        for (enum side side = 0; side < SIDE_COUNT; side++) {
            VECTOR_FREE(&diff->figures.items[i].values[side]);
            VECTOR_FREE(&diff->figures.items[i].positions[side]);
        }
    }
    VECTOR_FREE(&diff->figures);
    subject_table_free(&diff->subjects);
    map_free(&diff->figure_index);
}
