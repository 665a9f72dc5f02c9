/* etch explain: why the slowest spans of a name were slow. */
#include "analyze/explain.h"

#include "analyze/rounding.h"
#include "cli/invocation.h"
#include "cli/suggest.h"
#include "cli/table.h"
#include "model/args.h"
#include "report/explanation_json.h"

#include <string.h>
#include <unistd.h>

enum {
    DEFAULT_ROWS = 10,
};

/* Smaller causes are summed up in one row. */
static const double least_share_shown = 0.005;

static void add_cause_row(struct table *table, const char *label, double extra_ns, double share) {
    table_text(table, label);
    table_duration(table, whole_ns(extra_ns));
    table_share(table, share);
    table_bar(table, fmin(fmax(share, 0), 1));
}

static void print_causes(const struct explanation *explanation, size_t max_rows) {
    struct table *table = table_create(2);
    table_column(table,
                 explanation->count > 1 ? "where the extra time went" : "where the time went",
                 ALIGN_LEFT);
    table_column(table, explanation->count > 1 ? "extra" : "time", ALIGN_RIGHT);
    table_column(table, "share", ALIGN_RIGHT);
    table_column(table, "", ALIGN_LEFT);
    struct text label = {0};
    struct cause rest = {0};
    size_t shown = 0;
    for (size_t i = 0; i < explanation->causes.count; i++) {
        const struct cause *cause = &explanation->causes.items[i];
        if (shown < max_rows && fabs(cause->share) >= least_share_shown) {
            label.count = 0;
            cause_describe(cause, &label);
            add_cause_row(table, text_string(&label), cause->extra_ns, cause->share);
            shown++;
        } else {
            rest.extra_ns += cause->extra_ns;
            rest.share += cause->share;
        }
    }
    if (fabs(rest.share) >= least_share_shown) {
        add_cause_row(table, "(everything else)", rest.extra_ns, rest.share);
    }
    text_free(&label);
    table_print(table);
}

static void print_waits(const struct explanation *explanation, size_t max_rows) {
    struct table *table = table_create(2);
    table_column(table, "mean wait across links", ALIGN_LEFT);
    table_column(table, "slow", ALIGN_RIGHT);
    table_column(table, "typical", ALIGN_RIGHT);
    for (size_t i = 0; i < explanation->waits.count && i < max_rows; i++) {
        const struct link_wait *wait = &explanation->waits.items[i];
        table_format(table, "%s -> %s", wait->from, wait->to);
        table_duration(table, whole_ns(wait->slow_ns));
        table_duration(table, whole_ns(wait->typical_ns));
    }
    table_print(table);
}

static void print_values(const struct explanation *explanation, const struct trace *trace) {
    struct table *table = table_create(2);
    table_column(table, "values that mark the slow ones", ALIGN_LEFT);
    table_column(table, "slow", ALIGN_RIGHT);
    table_column(table, "typical", ALIGN_RIGHT);
    struct text text = {0};
    for (size_t i = 0; i < explanation->values.count; i++) {
        const struct telling_value *value = &explanation->values.items[i];
        text.count = 0;
        arg_describe(&value->value, &trace->catalog.strings, &text);
        table_format(table, "%s %s %s", value->key, relation_symbol(value->relation),
                     text_string(&text));
        table_share(table, value->slow_share);
        table_share(table, value->typical_share);
    }
    text_free(&text);
    table_print(table);
}

static void print_worst(const struct explanation *explanation, const struct trace *trace) {
    struct table *table = table_create(2);
    table_column(table, "the worst", ALIGN_RIGHT);
    table_column(table, "on", ALIGN_LEFT);
    table_column(table, "to cut it out", ALIGN_LEFT);
    struct text track = {0};
    for (size_t i = 0; i < explanation->worst_count; i++) {
        uint32_t row = explanation->worst[i];
        int64_t start_ns = trace->spans.start_ns[row] - trace_start_ns(trace);
        int64_t duration_ns = trace->spans.duration_ns[row];
        track.count = 0;
        catalog_describe_track(&trace->catalog, explain_home_track(trace, row), &track);
        table_duration(table, duration_ns);
        table_text(table, text_string(&track));
        table_format(table, "--from %s --to %s", format_exact_time(start_ns).text,
                     format_exact_time(start_ns + (duration_ns ? duration_ns : 1)).text);
    }
    text_free(&track);
    table_print(table);
}

static void print_explanation(const struct explanation *explanation, const struct trace *trace,
                              size_t max_rows) {
    if (explanation->count == 1) {
        print_heading("%s: 1 span of %s", explanation->name,
                      format_duration(explanation->slow_ns).text);
    } else {
        print_heading("%s: %s spans; typical %s, slowest %s %s (+%s)", explanation->name,
                      format_count((int64_t)explanation->count).text,
                      format_duration(explanation->typical_ns).text,
                      explanation->slow_count > 1 ? "1%" : "one",
                      format_duration(explanation->slow_ns).text,
                      format_duration(explanation->extra_ns).text);
    }
    print_line("%s", "");
    if (explanation->extra_ns > 0) {
        print_causes(explanation, max_rows);
    } else {
        print_line("  there is no extra time to explain");
    }
    if (explanation->waits.count) {
        print_line("%s", "");
        print_waits(explanation, max_rows);
    }
    if (explanation->values.count) {
        print_line("%s", "");
        print_values(explanation, trace);
    }
    print_line("%s", "");
    print_worst(explanation, trace);
}

static void print_tails(const struct explanations *tails) {
    if (!tails->count) {
        print_line("no span name has a tail: none occurs twice with different durations");
        return;
    }
    struct table *table = table_create(0);
    table_column(table, "worst tails", ALIGN_LEFT);
    static const char *const figures[] = {"count", "typical", "slowest 1%", "time lost"};
    for (size_t i = 0; i < COUNT_OF(figures); i++) {
        table_column(table, figures[i], ALIGN_RIGHT);
    }
    table_column(table, "largest cause", ALIGN_LEFT);
    struct text cause = {0};
    for (size_t i = 0; i < tails->count; i++) {
        const struct explanation *tail = &tails->items[i];
        cause.count = 0;
        if (tail->causes.count) {
            text_format(&cause, "%4s ", format_share(tail->causes.items[0].share).text);
            cause_describe(&tail->causes.items[0], &cause);
        }
        table_text(table, tail->name);
        table_count(table, (int64_t)tail->count);
        table_duration(table, tail->typical_ns);
        table_duration(table, tail->slow_ns);
        table_duration(table, whole_ns((double)tail->extra_ns * (double)tail->slow_count));
        table_text(table, text_string(&cause));
    }
    text_free(&cause);
    table_print(table);
    print_line("%s", "");
    print_line("For the whole account of one: etch explain TRACE NAME");
}

static int list_tails(struct invocation *invocation, struct explainer *explainer,
                      const struct trace *trace, size_t max_rows) {
    struct explanations tails = explain_worst_tails(explainer, max_rows);
    if (invocation->wants_json) {
        struct json_writer *json = invocation_json(invocation);
        json_begin_array(json, "tails");
        for (size_t i = 0; i < tails.count; i++) {
            json_begin_object(json, NULL);
            explanation_write_json(&tails.items[i], trace, SIZE_MAX, json);
            json_end_object(json);
        }
        json_end_array(json);
    } else {
        print_tails(&tails);
    }
    explanations_free(&tails);
    return EXIT_DONE;
}

static int fail_no_spans(struct invocation *invocation, const struct trace *trace,
                         const struct explanation *explanation) {
    const char *name = explanation->name;
    if (explanation->incomplete_count) {
        return invocation_fail(invocation, "no span named '%s' ever ended, so none has a duration",
                               name);
    }
    struct suggestion suggestion = {.typed = name};
    bool *is_offered = memory_allocate(string_count(&trace->catalog.strings), sizeof *is_offered);
    for (uint32_t row = 0; row < trace->spans.count; row++) {
        string_id id = trace->spans.name[row];
        if (!is_offered[id] && trace_span_is_finished(trace, row)) {
            is_offered[id] = true;
            suggestion_offer(&suggestion, catalog_text(&trace->catalog, id));
        }
    }
    memory_free(is_offered);
    if (suggestion.best && strcmp(suggestion.best, name) == 0) {
        return invocation_fail(invocation, "no span named '%s' is among those selected", name);
    }
    if (suggestion.best) {
        return invocation_fail(invocation, "no span is named '%s'; did you mean '%s'?", name,
                               suggestion.best);
    }
    return invocation_fail(invocation, "no span is named '%s'; etch summary lists the names", name);
}

static void warn_of_thin_evidence(struct warnings *warnings,
                                  const struct explanation *explanation) {
    if (explanation->slow_count < EXPLAIN_RELIABLE_SLOW_COUNT) {
        warnings_add(warnings, "few_slow_spans", explanation->slow_count,
                     "the slowest 1%% of '%s' is only %zu of %zu spans, so what is said of them "
                     "may be chance; 500 spans or more make it reliable",
                     explanation->name, explanation->slow_count, explanation->count);
    }
}

static int explain_one(struct invocation *invocation, struct explainer *explainer,
                       const struct trace *trace, const char *name, size_t max_rows) {
    struct explanation explanation = explain_name(explainer, name);
    if (!explanation.count) {
        return fail_no_spans(invocation, trace, &explanation);
    }
    warn_of_thin_evidence(&invocation->warnings, &explanation);
    if (invocation->wants_json) {
        explanation_write_json(&explanation, trace, SIZE_MAX, invocation_json(invocation));
    } else {
        print_explanation(&explanation, trace, max_rows);
        if (explanation.incomplete_count) {
            print_line("%s", "");
            print_line("  left out: %s that never ended",
                       format_count((int64_t)explanation.incomplete_count).text);
        }
    }
    explanation_free(&explanation);
    return EXIT_DONE;
}

/* The last of several operands is the name, unless no span has that name and a file does. */
static struct trace *load(struct invocation *invocation, const char **name) {
    size_t count = invocation->operand_count;
    *name = count > 1 ? invocation->operands[count - 1] : NULL;
    struct trace *trace =
        invocation_load_trace(invocation, invocation->operands, *name ? count - 1 : count);
    if (!trace || !*name || access(*name, F_OK) != 0) {
        return trace;
    }
    string_id id = string_find(&trace->catalog.strings, *name);
    for (uint32_t row = 0; row < trace->spans.count; row++) {
        if (trace->spans.name[row] == id) {
            return trace;
        }
    }
    *name = NULL;
    trace_free(trace);
    warnings_free(&invocation->warnings);
    return invocation_load_trace(invocation, invocation->operands, count);
}

static int explain_run(struct invocation *invocation) {
    size_t max_rows = DEFAULT_ROWS;
    if (!invocation_count(invocation, "top", &max_rows)) {
        return EXIT_TROUBLE;
    }
    max_rows = max_rows ? max_rows : SIZE_MAX;
    /* The cause may lie on another thread or in another category, so those are read too. */
    struct selection subjects = invocation->selection;
    invocation->selection.threads = (struct patterns){0};
    invocation->selection.categories = (struct patterns){0};
    invocation->selection.names = (struct patterns){0};

    const char *name;
    struct trace *trace = load(invocation, &name);
    if (!trace) {
        return EXIT_TROUBLE;
    }
    struct gc_model *gc = gc_model_build(trace, NULL, &invocation->warnings);
    struct explainer *explainer = explainer_create(trace, gc, &subjects);
    int status = name ? explain_one(invocation, explainer, trace, name, max_rows)
                      : list_tails(invocation, explainer, trace, max_rows);
    explainer_free(explainer);
    gc_model_free(gc);
    trace_free(trace);
    return status;
}

const struct command explain_command = {
    .name = "explain",
    .summary = "say why the slowest spans of a name were slow",
    .usage = "TRACE... [NAME]",
    .description =
        "Compares the slowest 1% of the spans named NAME with the rest, and charges the\n"
        "extra time to the collector, to being switched out or off the CPU, to a\n"
        "descendant, or to the span itself. It also shows the wait across links, the\n"
        "values that mark the slow spans, and where the worst ones are.\n"
        "\n"
        "With no NAME, lists the names that lose the most time to their slowest spans.\n"
        "--thread, --category and --name pick the spans to explain; causes are still\n"
        "sought in the whole trace.\n",
    .examples = "etch explain app.etch\n"
                "etch explain app.etch request\n",
    .options =
        (const struct command_option[]){
            {"top", 0, "N", "show up to N tails or causes (default 10; 0 for all)"},
            {0},
        },
    .reads_traces = true,
    .min_operands = 1,
    .run = explain_run,
};
