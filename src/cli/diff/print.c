/* Shows a decided diff. Text and markdown have the same rows and cells. */
#include "cli/diff/print.h"

#include "analyze/rounding.h"
#include "cli/table.h"

#include <stdio.h>
#include <string.h>

enum column {
    COLUMN_NAME,
    COLUMN_METRIC,
    COLUMN_BASE,
    COLUMN_NEW,
    COLUMN_CHANGE,
    COLUMN_INTERVAL,
    COLUMN_VERDICT,
    COLUMN_COUNT,
};

static const struct {
    const char *title;
    enum alignment alignment;
} columns[COLUMN_COUNT] = {
    {"name", ALIGN_LEFT},    {"metric", ALIGN_LEFT},  {"base", ALIGN_RIGHT},
    {"new", ALIGN_RIGHT},    {"change", ALIGN_RIGHT}, {"95% interval", ALIGN_RIGHT},
    {"verdict", ALIGN_LEFT},
};

enum {
    MOST_VIOLATIONS = 20,
    MOST_CAUSES = 6,
};

static const double least_share_shown = 0.02;

static const size_t rows_shown[VERDICT_COUNT] = {
    [VERDICT_SLOWER] = 50,  [VERDICT_FASTER] = 20, [VERDICT_ADDED] = 10,
    [VERDICT_REMOVED] = 10, [VERDICT_UNSURE] = 10, [VERDICT_SAME] = 0,
};

struct row {
    struct text cells[COLUMN_COUNT];
};

typedef VECTOR(struct row) row_vector;

static void add_value(struct text *cell, const struct metric *metric, double value) {
    if (metric->kind != METRIC_COUNT || isnan(value)) {
        text_add(cell, format_duration(whole_ns(value)).text);
    } else {
        text_format(cell, "%.1f", value);
    }
}

static void add_change(struct text *cell, double ratio) {
    if (isnan(ratio)) {
        text_add(cell, "-");
    } else if (ratio >= 10) {
        text_format(cell, "%sx", format_count(whole_ns(ratio)).text);
    } else {
        text_format(cell, "%+.1f%%", fabs(ratio - 1) < 5e-4 ? 0 : 100 * (ratio - 1));
    }
}

static struct row row_of(const struct figure *figure) {
    static const char *const name_formats[] = {[SUBJECT_SPAN] = "%s",
                                               [SUBJECT_ASYNC_SPAN] = "%s (async)",
                                               [SUBJECT_COLLECTOR] = "gc (%s)"};
    const struct ratio_estimate *estimate = &figure->estimate;
    struct row row = {0};
    text_format(&row.cells[COLUMN_NAME], name_formats[figure->subject.kind], figure->subject.name);
    text_add(&row.cells[COLUMN_METRIC], figure->metric->title);
    add_value(&row.cells[COLUMN_BASE], figure->metric, estimate->before);
    add_value(&row.cells[COLUMN_NEW], figure->metric, estimate->after);
    add_change(&row.cells[COLUMN_CHANGE], estimate->ratio);
    add_change(&row.cells[COLUMN_INTERVAL], estimate->low);
    if (!isnan(estimate->high)) {
        text_add(&row.cells[COLUMN_INTERVAL], " to ");
        add_change(&row.cells[COLUMN_INTERVAL], estimate->high);
    }
    text_add(&row.cells[COLUMN_VERDICT], verdict_name(figure->verdict));
    return row;
}

/* With too few runs everything is unsure, and the largest changes both ways are all there is. */
static bool is_shown(const struct diff_view *view, enum verdict verdict, size_t rank) {
    size_t from_end = view->diff->verdict_counts[verdict] - rank - 1;
    return view->shows_all || rank < rows_shown[verdict] ||
           (verdict == VERDICT_UNSURE && from_end < rows_shown[verdict]);
}

static row_vector rows_of(const struct diff_view *view) {
    row_vector rows = {0};
    size_t ranks[VERDICT_COUNT] = {0};
    for (size_t i = 0; i < view->diff->figures.count; i++) {
        const struct figure *figure = &view->diff->figures.items[i];
        if (is_shown(view, figure->verdict, ranks[figure->verdict]++)) {
            VECTOR_PUSH(&rows, row_of(figure));
        }
    }
    return rows;
}

static void rows_free(row_vector *rows) {
    for (size_t i = 0; i < rows->count; i++) {
        for (enum column column = 0; column < COLUMN_COUNT; column++) {
            text_free(&rows->items[i].cells[column]);
        }
    }
    VECTOR_FREE(rows);
}

/* "10 base runs, 10 new: 2 slower, 88 same" */
static struct text headline_of(const struct diff *diff) {
    struct text line = {0};
    text_format(&line, "%zu base %s, %zu new", diff->runs[SIDE_BASE],
                diff->runs[SIDE_BASE] == 1 ? "run" : "runs", diff->runs[SIDE_NEW]);
    text_add(&line, diff->is_paired ? ", in pairs" : "");
    const char *separator = ": ";
    for (enum verdict verdict = 0; verdict < VERDICT_COUNT; verdict++) {
        if (diff->verdict_counts[verdict]) {
            text_format(&line, "%s%s %s", separator,
                        format_count((int64_t)diff->verdict_counts[verdict]).text,
                        verdict_name(verdict));
            separator = ", ";
        }
    }
    return line;
}

static void print_notes(const struct diff_view *view, size_t row_count) {
    const struct diff *diff = view->diff;
    if (row_count < diff->figures.count) {
        print_line("%s", "");
        print_line("Figures not shown: %s. --all lists them.",
                   format_count((int64_t)(diff->figures.count - row_count)).text);
    }
    if (!view->outcome &&
        (diff->runs[SIDE_BASE] < DIFF_MIN_RUNS || diff->runs[SIDE_NEW] < DIFF_MIN_RUNS)) {
        print_line("%s", "");
        print_line(
            "A change cannot be told from noise with fewer than %d runs a side; %d are best.",
            DIFF_MIN_RUNS, DIFF_ADVISED_RUNS);
    }
}

/* Without a gate they are warnings instead. */
static size_t violations_shown(const struct diff_view *view) {
    size_t count = view->outcome ? view->rules->violations.count : 0;
    return view->shows_all || count < MOST_VIOLATIONS ? count : MOST_VIOLATIONS;
}

static void print_violations(const struct diff_view *view,
                             void (*add_quoted)(struct text *, const char *), const char *bullet) {
    size_t shown = violations_shown(view);
    if (!shown) {
        return;
    }
    print_line("%s", "");
    struct text line = {0};
    for (size_t i = 0; i < shown; i++) {
        const struct violation *violation = &view->rules->violations.items[i];
        line.count = 0;
        add_quoted(&line, violation->message);
        print_line("%s%s%s: %s", bullet, rule_name(violation->rule),
                   violation->is_allowed ? " (allowed)" : "", text_string(&line));
    }
    if (shown < view->rules->violations.count) {
        print_line("%sand %zu more; --all lists them", bullet,
                   view->rules->violations.count - shown);
    }
    text_free(&line);
}

static struct label format_extra(double ns) {
    struct label label;
    snprintf(label.text, sizeof label.text, "%s%.30s", ns > 0 ? "+" : "",
             format_duration(whole_ns(ns)).text);
    return label;
}

/* Appends what follows the name: "a span takes 2.10 ms, from 1.60 ms (+500 µs)". */
static void describe_regression(const struct regression *regression, struct text *line) {
    const double *mean_ns = regression->mean_ns;
    text_add(line, regression->is_cpu_only ? "without its waits, " : "");
    text_format(line, "%s %s, from %s (%s)",
                regression->is_slow_only ? "its slowest 1% take" : "a span takes",
                format_duration(whole_ns(mean_ns[SIDE_NEW])).text,
                format_duration(whole_ns(mean_ns[SIDE_BASE])).text,
                format_extra(mean_ns[SIDE_NEW] - mean_ns[SIDE_BASE]).text);
    if (regression->count[SIDE_NEW] > regression->count[SIDE_BASE] * (1 + least_share_shown)) {
        text_format(line, ", and a run has %s of them, from %s",
                    format_count(whole_ns(regression->count[SIDE_NEW])).text,
                    format_count(whole_ns(regression->count[SIDE_BASE])).text);
    }
}

/* The largest rises; and the largest fall, which explains shares that add up to more than 100%. */
static bool is_cause_shown(const struct regression *regression, size_t index) {
    double share = regression->causes.items[index].share;
    return share > 0 ? index < MOST_CAUSES && share >= least_share_shown
                     : index + 1 == regression->causes.count && -share >= least_share_shown;
}

static void print_regression(const struct regression *regression) {
    struct text line = {0};
    describe_regression(regression, &line);
    print_line("%s", "");
    print_heading("%s: %s", regression->name, text_string(&line));
    text_free(&line);
    if (!regression->causes.count || !is_cause_shown(regression, 0)) {
        return;
    }
    struct table *table = table_create(2);
    table_column(table, "where the extra time went", ALIGN_LEFT);
    table_column(table, "base", ALIGN_RIGHT);
    table_column(table, "new", ALIGN_RIGHT);
    table_column(table, "extra", ALIGN_RIGHT);
    table_column(table, "share", ALIGN_RIGHT);
    for (size_t i = 0; i < regression->causes.count; i++) {
        const struct cause_change *cause = &regression->causes.items[i];
        if (is_cause_shown(regression, i)) {
            table_text(table, cause->label);
            table_duration(table, whole_ns(cause->mean_ns[SIDE_BASE]));
            table_duration(table, whole_ns(cause->mean_ns[SIDE_NEW]));
            table_text(table, format_extra(cause_change_extra_ns(cause)).text);
            table_share(table, cause->share);
        }
    }
    table_print(table);
}

void diff_print_text(const struct diff_view *view) {
    struct text headline = headline_of(view->diff);
    print_heading("%s", text_string(&headline));
    text_free(&headline);

    row_vector rows = rows_of(view);
    if (rows.count) {
        struct table *table = table_create(2);
        for (enum column column = 0; column < COLUMN_COUNT; column++) {
            table_column(table, columns[column].title, columns[column].alignment);
        }
        for (size_t i = 0; i < rows.count; i++) {
            for (enum column column = 0; column < COLUMN_COUNT; column++) {
                table_text(table, text_string(&rows.items[i].cells[column]));
            }
        }
        print_line("%s", "");
        table_print(table);
    }
    print_notes(view, rows.count);
    rows_free(&rows);
    for (size_t i = 0; i < view->regressions->list.count; i++) {
        print_regression(&view->regressions->list.items[i]);
    }
    print_violations(view, text_add, "  ");
    if (view->outcome) {
        print_line("%s", "");
        print_heading("%s", view->outcome);
    }
}

/* In a code span nothing is markup, a link or a mention. Its fence must be longer than any run of
 * backticks in it, and a table needs its bars escaped even there. */
static void add_code_span(struct text *line, const char *name) {
    size_t fence_length = 1;
    for (const char *run = strchr(name, '`'); run; run = strchr(run, '`')) {
        size_t length = strspn(run, "`");
        fence_length = length >= fence_length ? length + 1 : fence_length;
        run += length;
    }
    for (size_t i = 0; i < fence_length; i++) {
        text_add(line, "`");
    }
    text_add(line, " ");
    for (const char *next = name; *next; next++) {
        bool needs_escape = *next == '|' || (*next == '\\' && next[strspn(next, "\\")] == '|');
        text_format(line, "%s%c", needs_escape ? "\\" : "", *next);
    }
    text_add(line, " ");
    for (size_t i = 0; i < fence_length; i++) {
        text_add(line, "`");
    }
}

static void print_markdown_table(row_vector *rows) {
    struct text line = {0};
    struct text rule = {0};
    for (enum column column = 0; column < COLUMN_COUNT; column++) {
        text_format(&line, "| %s ", columns[column].title);
        text_add(&rule, columns[column].alignment == ALIGN_RIGHT ? "| --: " : "| :-- ");
    }
    print_line("%s|", text_string(&line));
    print_line("%s|", text_string(&rule));
    for (size_t i = 0; i < rows->count; i++) {
        struct text *cells = rows->items[i].cells;
        line.count = 0;
        text_add(&line, "| ");
        add_code_span(&line, text_string(&cells[COLUMN_NAME]));
        for (enum column column = COLUMN_METRIC; column < COLUMN_COUNT; column++) {
            const char *cell = text_string(&cells[column]);
            bool is_bold = strcmp(cell, verdict_name(VERDICT_SLOWER)) == 0;
            text_format(&line, is_bold ? " | **%s**" : " | %s", cell);
        }
        print_line("%s |", text_string(&line));
    }
    text_free(&line);
    text_free(&rule);
}

static void print_markdown_regression(const struct regression *regression) {
    struct text line = {0};
    add_code_span(&line, regression->name);
    text_add(&line, ": ");
    describe_regression(regression, &line);
    print_line("%s", "");
    print_line("%s", text_string(&line));
    for (size_t i = 0; i < regression->causes.count; i++) {
        const struct cause_change *cause = &regression->causes.items[i];
        if (is_cause_shown(regression, i)) {
            line.count = 0;
            add_code_span(&line, cause->label);
            print_line("- %s: %s, %s of the extra time", text_string(&line),
                       format_extra(cause_change_extra_ns(cause)).text,
                       format_share(cause->share).text);
        }
    }
    text_free(&line);
}

void diff_print_markdown(const struct diff_view *view) {
    if (view->outcome) {
        print_line("**%s**", view->outcome);
        print_line("%s", "");
    }
    struct text headline = headline_of(view->diff);
    print_line("%s.", text_string(&headline));
    text_free(&headline);
    print_violations(view, add_code_span, "- ");

    row_vector rows = rows_of(view);
    if (rows.count) {
        print_line("%s", "");
        print_markdown_table(&rows);
    }
    print_notes(view, rows.count);
    rows_free(&rows);
    for (size_t i = 0; i < view->regressions->list.count; i++) {
        print_markdown_regression(&view->regressions->list.items[i]);
    }
}
