#include "cli/explain/tables.h"

#include "analyze/rounding.h"
#include "cli/table.h"
#include "model/types/args.h"

enum {
    MAX_FUNCTION_ROWS = 3,
};

/* Smaller causes are summed up in one row. */
static const double least_share_shown = 0.005;
/* A function gets a row of its own if it has this part of its cause, and can be seen in the whole.
 */
static const double least_function_part = 0.1;
static const double least_function_share = 0.01;
/* Rarer links are left to the JSON. */
static const double least_link_share = 0.1;
/* A value's part of the time is shown if it is this many times its part of the spans. */
static const double notable_time_factor = 2;

static struct table *start_table(const char *title, enum alignment alignment) {
    print_line("%s", "");
    struct table *table = table_create(2);
    table_column(table, title, alignment);
    return table;
}

static void add_location(const char *file, uint32_t line, struct text *label) {
    if (file) {
        text_format(label, "  %s", path_last_part(file));
    }
    if (file && line) {
        text_format(label, ":%u", line);
    }
}

/* Empties the label. */
static void add_row(struct table *table, struct text *label, double extra_ns, double share,
                    bool has_bar) {
    table_text(table, text_string(label));
    table_duration(table, whole_ns(extra_ns));
    table_share(table, share);
    table_bar(table, has_bar ? fmin(fmax(share, 0), 1) : 0);
    label->count = 0;
}

static void add_function(const struct cause_function *function, struct text *label) {
    cause_function_describe(function, label);
    add_location(function->file, function->line, label);
}

/* The function that stands for the whole cause, or NULL. */
static const struct cause_function *whole_function(const struct cause *cause) {
    const struct cause_function *top =
        cause->common_caller ? cause->common_caller : cause->functions;
    return cause->function_count && top->extra_ns >= WHOLE_CAUSE_SHARE * cause->extra_ns ? top
                                                                                         : NULL;
}

static void add_function_row(struct table *table, const struct cause *cause,
                             const struct cause_function *function, struct text *label) {
    if (function != whole_function(cause) &&
        function->share >= fmax(least_function_share, least_function_part * cause->share)) {
        text_add(label, "  of which ");
        add_function(function, label);
        add_row(table, label, function->extra_ns, function->share, false);
    }
}

static void add_cause_rows(struct table *table, const struct cause *cause, struct text *label) {
    const struct cause_function *whole = whole_function(cause);
    bool is_plain =
        (cause->kind == CAUSE_SELF || cause->kind == CAUSE_SPAN) && !cause_has_many_faults(cause);
    if (whole && is_plain && cause->kind == CAUSE_SELF) {
        text_add(label, cause->name);
    } else {
        cause_describe(cause, label);
    }
    if (whole) {
        text_add(label, is_plain ? " > " : ", in ");
        add_function(whole, label);
    } else {
        add_location(cause->file, cause->line, label);
    }
    add_row(table, label, cause->extra_ns, cause->share, true);
    if (cause->common_caller && !whole) {
        add_function_row(table, cause, cause->common_caller, label);
        return;
    }
    for (size_t i = 0; i < cause->function_count && i < MAX_FUNCTION_ROWS; i++) {
        add_function_row(table, cause, &cause->functions[i], label);
    }
}

void print_cause_table(const struct explanation *explanation, size_t max_rows) {
    bool compares = explanation->typical_count > 0;
    struct table *table =
        start_table(compares ? "where the extra time went" : "where the time went", ALIGN_LEFT);
    table_column(table, compares ? "extra" : "time", ALIGN_RIGHT);
    table_column(table, "share", ALIGN_RIGHT);
    table_column(table, "", ALIGN_LEFT);
    struct text label = {0};
    struct cause rest = {0};
    size_t shown = 0;
    for (size_t i = 0; i < explanation->causes.count; i++) {
        const struct cause *cause = &explanation->causes.items[i];
        if (shown < max_rows && fabs(cause->share) >= least_share_shown) {
            add_cause_rows(table, cause, &label);
            shown++;
        } else {
            rest.extra_ns += cause->extra_ns;
            rest.share += cause->share;
        }
    }
    if (fabs(rest.share) >= least_share_shown) {
        text_add(&label, "(everything else)");
        add_row(table, &label, rest.extra_ns, rest.share, true);
    }
    text_free(&label);
    table_print(table);
}

static struct table *start_comparison(const char *title) {
    struct table *table = start_table(title, ALIGN_LEFT);
    table_column(table, "slow", ALIGN_RIGHT);
    table_column(table, "typical", ALIGN_RIGHT);
    return table;
}

void print_wait_table(const struct explanation *explanation, size_t max_rows) {
    struct table *table = NULL;
    size_t shown = 0;
    for (size_t i = 0; i < explanation->waits.count && shown < max_rows; i++) {
        const struct link_wait *wait = &explanation->waits.items[i];
        if (wait->slow_share < least_link_share) {
            continue;
        }
        if (shown++ == 0) {
            table = start_comparison("mean wait across links");
        }
        table_format(table, "%s -> %s", wait->from, wait->to);
        table_duration(table, whole_ns(wait->slow_ns));
        table_duration(table, whole_ns(wait->typical_ns));
    }
    if (table) {
        table_print(table);
    }
}

void print_value_table(const struct explanation *explanation, const struct trace *trace) {
    if (!explanation->values.count) {
        return;
    }
    struct table *table = start_comparison("values that mark the slow ones");
    bool shows_time = false;
    for (size_t i = 0; i < explanation->values.count; i++) {
        const struct telling_value *value = &explanation->values.items[i];
        shows_time |= value->time_share > notable_time_factor * value->slow_share;
    }
    if (shows_time) {
        table_column(table, "of the slow ones' time", ALIGN_RIGHT);
    }
    struct text text = {0};
    for (size_t i = 0; i < explanation->values.count; i++) {
        const struct telling_value *value = &explanation->values.items[i];
        text.count = 0;
        arg_describe(&value->value, &trace->catalog.strings, &text);
        table_format(table, "%s%s%s %s %s", value->span ? value->span : "", value->span ? ": " : "",
                     value->key, relation_symbol(value->relation), text_string(&text));
        table_share(table, value->slow_share);
        table_share(table, value->typical_share);
        if (shows_time) {
            table_share(table, value->time_share);
        }
    }
    text_free(&text);
    table_print(table);
}

void print_meanwhile_table(const struct explanation *explanation) {
    if (!explanation->meanwhile.count) {
        return;
    }
    struct table *table = start_comparison("meanwhile, for this part of their time");
    for (size_t i = 0; i < explanation->meanwhile.count; i++) {
        const struct concurrent_span *span = &explanation->meanwhile.items[i];
        table_format(table, "%s on %s", span->name, span->thread);
        table_share(table, span->slow_share);
        table_share(table, span->typical_share);
    }
    table_print(table);
}

void print_worst_table(const struct explanation *explanation, const struct trace *trace) {
    if (!explanation->worst_count) {
        return;
    }
    struct table *table = start_table("the worst", ALIGN_RIGHT);
    table_column(table, "on", ALIGN_LEFT);
    table_column(table, "to cut it out", ALIGN_LEFT);
    struct text track = {0};
    for (size_t i = 0; i < explanation->worst_count; i++) {
        const struct worst_span *worst = &explanation->worst[i];
        track.count = 0;
        catalog_describe_track(&trace->catalog, explain_home_track(trace, worst->row), &track);
        table_duration(table, worst->duration_ns);
        table_text(table, text_string(&track));
        table_format(table, "--from %s --to %s", format_exact_time(worst->from_ns).text,
                     format_exact_time(worst->to_ns).text);
    }
    text_free(&track);
    table_print(table);
}
