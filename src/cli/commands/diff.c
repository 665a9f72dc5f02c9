/* etch diff: compares two sets of runs, and gates on the result. */
#include "analyze/diff_run.h"
#include "base/decimal.h"
#include "cli/diff_print.h"
#include "cli/invocation.h"
#include "read/load.h"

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

static bool read_run(struct invocation *invocation, struct diff *diff, enum side side,
                     const char *path) {
    struct trace *trace = invocation_load_trace(invocation, &path, 1);
    if (!trace) {
        return false;
    }
    struct gc_options options = {.selection = &invocation->selection};
    struct gc_model *gc = gc_model_build(trace, &options, &invocation->warnings);
    if (!diff_add_run(diff, side, trace, gc)) {
        warnings_note(&invocation->warnings, "empty_run",
                      "%s: it has no finished span to compare, and is not counted as a run", path);
    } else if (diff_run_is_partial(trace)) {
        warnings_note(&invocation->warnings, "partial_run",
                      "%s: it is not the whole run, so only its percentiles are compared", path);
    }
    gc_model_free(gc);
    trace_free(trace);
    return true;
}

/* As in every command, a file in a directory that cannot be read is a warning, unless none can. */
static bool read_side(struct invocation *invocation, struct diff *diff, enum side side) {
    struct path_list list = {0};
    bool succeeded = path_list_add(&list, invocation->operands[side], &invocation->error);
    size_t read_count = 0;
    for (size_t i = 0; succeeded && i < list.paths.count; i++) {
        if (read_run(invocation, diff, side, list.paths.items[i])) {
            read_count++;
        } else if (read_count > 0 || i + 1 < list.paths.count) {
            warnings_add(&invocation->warnings, "unreadable", 1, "%s; it is not counted as a run",
                         invocation->error.message);
        } else {
            succeeded = false;
        }
    }
    path_list_free(&list);
    return succeeded;
}

static void describe_outcome(const struct diff *diff, const char *limit, struct text *text) {
    size_t failed_count = 0;
    for (size_t i = 0; i < diff->figures.count; i++) {
        failed_count += diff->figures.items[i].fails_gate;
    }
    switch (diff->gate) {
    case GATE_PASSED:
        text_format(text, "Gate passed: nothing was shown to be more than %s slower.", limit);
        break;
    case GATE_FAILED:
        text_format(text, "Gate failed: %zu %s more than %s slower.", failed_count,
                    failed_count == 1 ? "figure is" : "figures are", limit);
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
                    "%s. It needs about %zu runs a side, or a quieter machine.",
                    diff->blind_count, diff->figures.count, format_share(diff->blind_above).text,
                    diff->runs_needed);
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

static int gate_status(struct invocation *invocation, const struct diff_view *view) {
    if (!view->outcome) {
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

    struct diff diff = {0};
    if (!read_side(invocation, &diff, SIDE_BASE) || !read_side(invocation, &diff, SIDE_NEW)) {
        diff_free(&diff);
        return EXIT_TROUBLE;
    }
    diff_decide(&diff, tolerance);
    struct text outcome = {0};
    struct diff_view view = {&diff, .shows_all = invocation_has(invocation, "all")};
    if (limit) {
        describe_outcome(&diff, limit, &outcome);
        view.outcome = text_string(&outcome);
    }
    if (invocation->wants_json) {
        diff_write_json(&view, invocation_json(invocation));
    } else {
        formats[format].print(&view);
    }
    int status = gate_status(invocation, &view);
    text_free(&outcome);
    diff_free(&diff);
    return status;
}

const struct command diff_command = {
    .name = "diff",
    .summary = "compare two sets of runs, and fail if the new ones are slower",
    .usage = "BASE NEW [--fail-above PERCENT]",
    .description = "BASE and NEW are each a trace, or a directory with one trace for each run.\n"
                   "Compares every span's p50, p99 and total, and every collector's figures. The\n"
                   "run is the unit, so it takes at least 4 runs a side to tell a change from\n"
                   "noise; 10 are best.\n"
                   "\n"
                   "With --fail-above, exits 1 if a figure is shown to be slower by more than the\n"
                   "limit, and 2 if the runs are too few or too noisy to tell.\n",
    .examples = "etch diff before.etch after.etch\n"
                "etch diff before/ after/ --fail-above 5%\n"
                "etch diff before/ after/ --name request --format markdown\n",
    .options =
        (const struct command_option[]){
            {"fail-above", 0, "PERCENT",
             "fail if a figure is slower by more than this, such as 5%"},
            {"format", 0, "FORMAT", "text, or markdown for a pull request"},
            {"all", 0, NULL, "list every figure, changed or not"},
            {0},
        },
    .reads_traces = true,
    .min_operands = 2,
    .run = diff_run,
};
