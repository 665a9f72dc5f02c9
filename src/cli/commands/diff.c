/* etch diff: compares two sets of runs, and gates on the result. */
#include "base/decimal.h"
#include "cli/diff/print.h"
#include "cli/diff/sides.h"

#include <string.h>

/* What counts as `same` when no limit is given. */
static const double default_tolerance = 0.05;

static const struct {
    const char *name;
    void (*print)(const struct diff_view *view);
} formats[] = {
    {"text", diff_print_text},
    {"markdown", diff_print_markdown},
};

/* A bare 5 or 0.05 could mean either, so the sign is required. */
static bool parse_limit(const char *text, double *limit) {
    size_t length = strlen(text);
    int64_t millionths;
    if (length < 2 || text[length - 1] != '%' ||
        !decimal_to_scaled(text, length - 1, 6, &millionths) || millionths < 0) {
        return false;
    }
    *limit = (double)millionths / 1e8;
    return true;
}

static void describe_failure(const struct diff *diff, bool breaks_rule, const char *limit,
                             struct text *text) {
    size_t failed_count = 0;
    for (size_t i = 0; i < diff->figures.count; i++) {
        failed_count += diff->figures.items[i].fails_gate;
    }
    text_add(text, "Gate failed: ");
    if (failed_count) {
        text_format(text, "%zu %s more than %s slower%s", failed_count,
                    failed_count == 1 ? "figure is" : "figures are", limit,
                    breaks_rule ? ", and " : ".");
    }
    if (breaks_rule) {
        text_add(text, "the new runs were not shown to do the same work. If that is meant, say so "
                       "with --allow.");
    }
}

static void describe_outcome(const struct diff *diff, bool breaks_rule, const char *limit,
                             struct text *text) {
    switch (diff->gate) {
    case GATE_PASSED:
        text_format(text, "Gate passed: nothing was shown to be more than %s slower.", limit);
        break;
    case GATE_FAILED:
        describe_failure(diff, breaks_rule, limit, text);
        break;
    case GATE_NOTHING_IN_COMMON:
        text_format(text,
                    "Gate undecided: the two sides have no span or collector in common. It needs "
                    "at least %d runs a side of the same work.",
                    DIFF_MIN_RUNS);
        break;
    case GATE_TOO_FEW_RUNS:
        text_format(text,
                    "Gate undecided: too few runs to tell a change from noise. It needs at least "
                    "%zu runs a side that share a span; %d are best.",
                    diff->runs_needed, DIFF_ADVISED_RUNS);
        break;
    case GATE_TOO_NOISY:
        text_format(text,
                    "Gate undecided: %zu of %zu figures are too noisy to rule out a regression of "
                    "%s. It needs about %zu runs a side, or %s.",
                    diff->blind_count, diff->figures.count, format_share(diff->blind_above).text,
                    diff->runs_needed,
                    diff->is_paired ? "--metric cpu, or a quieter machine"
                                    : "runs taken in turns with --paired, or --metric cpu");
        break;
    }
}

static void warn_of_blind_figures(const struct diff *diff, struct warnings *warnings) {
    for (size_t i = 0; i < diff->figures.count; i++) {
        const struct figure *figure = &diff->figures.items[i];
        if (figure->is_blind) {
            warnings_add(warnings, "too_noisy", diff->blind_count,
                         "the gate could miss a regression of %s in %zu of %zu figures, which are "
                         "too noisy or too rare; the first is the %s of '%s'",
                         format_share(diff->blind_above).text, diff->blind_count,
                         diff->figures.count, figure->metric->title, figure->subject.name);
            return;
        }
    }
}

static void warn_of_violations(const struct rules *rules, struct warnings *warnings) {
    for (size_t i = 0; i < rules->violations.count; i++) {
        if (!rules->violations.items[i].is_allowed) {
            warnings_note(warnings, "not_the_same_work", "%s", rules->violations.items[i].message);
        }
    }
}

static int gate_status(struct invocation *invocation, const struct diff_view *view) {
    if (!view->outcome) {
        warn_of_violations(view->rules, &invocation->warnings);
        return EXIT_DONE;
    }
    if (view->diff->gate == GATE_PASSED) {
        warn_of_blind_figures(view->diff, &invocation->warnings);
        return EXIT_DONE;
    }
    if (view->diff->gate == GATE_FAILED) {
        return EXIT_GATE_FAILED;
    }
    return invocation_fail(invocation, "%s", view->outcome);
}

static bool read_choices(struct invocation *invocation, struct sides *sides) {
    sides->diff.is_paired = invocation_has(invocation, "paired");
    for (size_t i = 0; i < invocation->given.count; i++) {
        const struct given_option *given = &invocation->given.items[i];
        if (strcmp(given->option->name, "allow") == 0) {
            rules_allow(&sides->rules, given->value);
        } else if (strcmp(given->option->name, "metric") == 0 &&
                   !metric_set_parse(&sides->metrics, given->value, &invocation->error)) {
            return false;
        }
    }
    sides->metrics = sides->metrics ? sides->metrics : METRICS_BY_DEFAULT;
    return true;
}

static int diff_run(struct invocation *invocation) {
    if (invocation->operand_count != SIDE_COUNT) {
        return invocation_fail(invocation, "diff takes two operands, BASE and NEW; to compare "
                                           "several runs, put each side's in a directory");
    }
    const char *limit = invocation_value(invocation, "fail-above");
    double tolerance = default_tolerance;
    if (limit && !parse_limit(limit, &tolerance)) {
        return invocation_fail(invocation, "--fail-above %s: give a percentage, such as 5%%",
                               limit);
    }
    const char *format_name = invocation_value(invocation, "format");
    size_t format = 0;
    while (format_name && strcmp(formats[format].name, format_name) != 0) {
        if (++format == COUNT_OF(formats)) {
            return invocation_fail(
                invocation, "--format %s: choose text or markdown, or give --json", format_name);
        }
    }

    struct sides sides = {0};
    if (!read_choices(invocation, &sides) || !sides_read(&sides, invocation)) {
        sides_free(&sides);
        return EXIT_TROUBLE;
    }
    bool breaks_rule = rules_check(&sides.rules, tolerance) > 0;
    diff_decide(&sides.diff, tolerance, breaks_rule);
    sides_find_causes(&sides, invocation);
    struct text outcome = {0};
    struct diff_view view = {&sides.diff, &sides.rules, &sides.regressions,
                             .shows_all = invocation_has(invocation, "all")};
    if (limit) {
        describe_outcome(&sides.diff, breaks_rule, limit, &outcome);
        view.outcome = text_string(&outcome);
    }
    if (invocation->wants_json) {
        diff_write_json(&view, invocation_json(invocation));
    } else {
        formats[format].print(&view);
    }
    int status = gate_status(invocation, &view);
    text_free(&outcome);
    sides_free(&sides);
    return status;
}

const struct command diff_command = {
    .name = "diff",
    .summary = "compare two sets of runs, and fail if the new ones are slower",
    .usage = "BASE NEW [--fail-above PERCENT]",
    .description =
        "BASE and NEW are each a trace, or a directory with one trace for each run.\n"
        "Compares every span's p50, p99 and total, and every collector's figures. The\n"
        "run is the unit, so it takes at least 4 runs a side to tell a change from\n"
        "noise; 10 are best. For the spans that became slower, it says where the extra\n"
        "time went.\n"
        "\n"
        "With --fail-above, exits 1 if a figure is shown to be slower by more than the\n"
        "limit, and 2 if the runs are too few or too noisy to tell. It also exits 1 if\n"
        "the new runs break one of these rules, unless --allow names the rule, the span,\n"
        "or both as RULE:NAME. --allow OLD=NEW compares a span that was renamed.\n"
        "\n"
        "  crashes      a run crashed, was killed, or exited with a failure\n"
        "  lost-events  a run dropped or overwrote events\n"
        "  unfinished   spans that used to finish no longer do\n"
        "  missing      a span that held a real share of the time is gone\n"
        "  less-work    clearly fewer spans of a name were finished\n",
    .examples = "etch diff before.etch after.etch\n"
                "etch diff before/ after/ --fail-above 5%\n"
                "etch diff before/ after/ --fail-above 5% --paired --metric cpu\n"
                "etch diff before/ after/ --fail-above 5% --allow less-work:cache_miss\n"
                "etch diff before/ after/ --name request --format markdown\n",
    .options =
        (const struct command_option[]){
            {"fail-above", 0, "PERCENT",
             "fail if a figure is slower by more than this, such as 5%"},
            {"allow", 0, "LIST", "differences that are meant: RULE, NAME, RULE:NAME or OLD=NEW"},
            {"metric", 0, "LIST", "p50, p90, p99, mean, total, self, cpu, cpu_p50, count or gc"},
            {"paired", 0, NULL, "the runs were taken in turns: compare them pair by pair"},
            {"format", 0, "FORMAT", "text, or markdown for a pull request"},
            {"all", 0, NULL, "list every figure, changed or not"},
            {0},
        },
    .reads_traces = true,
    .min_operands = 2,
    .run = diff_run,
};
