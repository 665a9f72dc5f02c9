/* etch summary: statistics for each span name. */
#include "analyze/summary_listing.h"
#include "cli/histogram.h"
#include "cli/invocation.h"
#include "cli/profile/functions.h"
#include "cli/prometheus/metrics.h"
#include "cli/suggest.h"
#include "cli/table.h"
#include "cli/terminal.h"
#include "model/types/catalog_queries.h"

enum {
    DEFAULT_ROW_LIMIT = 40,
    DEEPEST_INDENT = 24
};

static const char *describe_thread(const struct summary *summary, const struct summary_row *row,
                                   struct text *text) {
    if (row->thread == NONE) {
        return NULL;
    }
    text->count = 0;
    catalog_describe_track(&summary->catalog, row->thread, text);
    return text_string(text);
}

static const char *value_text(const struct summary *summary, const struct summary_row *row) {
    return row->value == STRING_ABSENT ? NULL : catalog_text(&summary->catalog, row->value);
}

static void write_row(const struct summary *summary, struct listed_row listed,
                      const struct map *locations, struct json_writer *json, struct text *scratch) {
    const struct summary_row *row = &summary->rows.items[listed.row];
    const struct span_location *location =
        catalog_find_location(&summary->catalog, locations, row->category, row->name);
    json_break_line(json);
    json_begin_object(json, NULL);
    json_string(json, "name", catalog_text(&summary->catalog, row->name));
    json_string(json, "category", catalog_text(&summary->catalog, row->category));
    json_bool(json, "async", row->is_async);
    if (summary->grouping.by_caller) {
        json_uint(json, "depth", listed.depth);
    }
    if (summary->grouping.by_thread) {
        json_string(json, "thread", describe_thread(summary, row, scratch));
    }
    if (summary->grouping.by_arg) {
        json_string(json, "value", value_text(summary, row));
    }
    json_uint(json, "count", row->count);
    json_uint(json, "incomplete", row->incomplete);
    json_int(json, "total_ns", row->total_ns);
    json_int(json, "self_ns", row->self_ns);
    json_int(json, "cpu_ns", row->cpu_ns);
    json_int(json, "min_ns", row->distribution.min_ns);
    distribution_write_percentiles(&row->distribution, json);
    json_string(json, "file", location ? catalog_text(&summary->catalog, location->file) : NULL);
    json_int(json, "line", location ? (int64_t)location->line : UNKNOWN);
    json_end_object(json);
}

static void write_rows(const struct summary *summary, const summary_listing *listed,
                       struct json_writer *json) {
    struct text scratch = {0};
    struct map locations = catalog_index_locations(&summary->catalog);
    json_begin_array(json, "spans");
    for (size_t i = 0; i < listed->count; i++) {
        write_row(summary, listed->items[i], &locations, json, &scratch);
    }
    json_end_array(json);
    map_free(&locations);
    text_free(&scratch);
}

/* The columns that are shown only when they have something to tell. */
struct extra_columns {
    bool incomplete;
    bool cpu;
    struct map locations; /* the source column, unless it is empty */
};

static struct table *start_table(const struct summary_grouping *grouping,
                                 struct extra_columns has) {
    static const char *const spread[] = {"p50", "p90", "p99", "max"};
    struct table *table = table_create(0);
    table_column(table, "span", ALIGN_LEFT);
    if (grouping->by_thread) {
        table_column(table, "thread", ALIGN_LEFT);
    }
    if (grouping->by_arg) {
        table_column(table, grouping->by_arg, ALIGN_LEFT);
    }
    table_column(table, "count", ALIGN_RIGHT);
    if (has.incomplete) {
        table_column(table, "incomplete", ALIGN_RIGHT);
    }
    table_column(table, "total", ALIGN_RIGHT);
    table_column(table, "self", ALIGN_RIGHT);
    if (has.cpu) {
        table_column(table, "cpu", ALIGN_RIGHT);
    }
    for (size_t i = 0; i < COUNT_OF(spread); i++) {
        table_column(table, spread[i], ALIGN_RIGHT);
    }
    table_column(table, "category", ALIGN_LEFT);
    if (has.locations.count) {
        table_column(table, "source", ALIGN_LEFT);
    }
    return table;
}

static void add_source(struct table *table, const struct catalog *catalog,
                       const struct span_location *location) {
    if (location) {
        table_format(table, "%s:%u", path_last_part(catalog_text(catalog, location->file)),
                     location->line);
    } else {
        table_text(table, "-");
    }
}

static void add_row(struct table *table, const struct summary *summary, struct listed_row listed,
                    struct extra_columns has, struct text *scratch) {
    const struct summary_row *row = &summary->rows.items[listed.row];
    int indent = 2 * (int)(listed.depth < DEEPEST_INDENT ? listed.depth : DEEPEST_INDENT);
    table_format(table, "%*s%s%s", indent, "", catalog_text(&summary->catalog, row->name),
                 row->is_async ? " (async)" : "");
    if (summary->grouping.by_thread) {
        const char *thread = describe_thread(summary, row, scratch);
        table_text(table, thread ? thread : "-");
    }
    if (summary->grouping.by_arg) {
        const char *value = value_text(summary, row);
        table_text(table, value ? value : "-");
    }
    table_count(table, (int64_t)row->count);
    if (has.incomplete) {
        table_text(table, row->incomplete ? format_count((int64_t)row->incomplete).text : "");
    }
    table_duration(table, row->count ? row->total_ns : UNKNOWN);
    table_duration(table, row->count ? row->self_ns : UNKNOWN);
    if (has.cpu) {
        table_duration(table, row->cpu_ns);
    }
    table_duration(table, row->distribution.p50_ns);
    table_duration(table, row->distribution.p90_ns);
    table_duration(table, row->distribution.p99_ns);
    table_duration(table, row->distribution.max_ns);
    table_text(table, catalog_text(&summary->catalog, row->category));
    if (has.locations.count) {
        add_source(
            table, &summary->catalog,
            catalog_find_location(&summary->catalog, &has.locations, row->category, row->name));
    }
}

static void print_rows(const struct summary *summary, const summary_listing *listed) {
    if (listed->count == 0) {
        print_line("no spans");
        return;
    }
    struct extra_columns has = {.locations = catalog_index_locations(&summary->catalog)};
    for (size_t i = 0; i < listed->count; i++) {
        has.incomplete |= summary->rows.items[listed->items[i].row].incomplete > 0;
        has.cpu |= summary->rows.items[listed->items[i].row].cpu_ns != UNKNOWN;
    }
    struct table *table = start_table(&summary->grouping, has);
    struct text scratch = {0};
    for (size_t i = 0; i < listed->count; i++) {
        add_row(table, summary, listed->items[i], has, &scratch);
    }
    map_free(&has.locations);
    text_free(&scratch);
    table_print(table);
    if (listed->count < summary->rows.count) {
        print_line("and %s smaller rows; --limit 0 shows all",
                   format_count((int64_t)(summary->rows.count - listed->count)).text);
    }
}

static void write_histogram(const struct histogram *histogram, struct json_writer *json) {
    json_begin_array(json, "histogram");
    for (size_t i = 0; i < histogram->count; i++) {
        json_begin_object(json, NULL);
        json_int(json, "low_ns", histogram->buckets[i].low_ns);
        json_int(json, "high_ns", histogram->buckets[i].high_ns);
        json_uint(json, "count", histogram->buckets[i].count);
        json_end_object(json);
    }
    json_end_array(json);
}

/* The durations of every row of this name. Fails with a suggestion if there is none. */
static bool gather(struct invocation *invocation, const struct summary *summary, const char *name,
                   struct durations *durations) {
    string_id id = string_find(&summary->catalog.strings, name);
    struct suggestion suggestion = {.typed = name};
    bool exists = false;
    for (size_t i = 0; i < summary->rows.count; i++) {
        const struct summary_row *row = &summary->rows.items[i];
        if (row->name == id) {
            exists = true;
            durations_merge(durations, &row->durations);
        } else {
            suggestion_offer(&suggestion, catalog_text(&summary->catalog, row->name));
        }
    }
    if (!exists && suggestion.best) {
        return error_set(&invocation->error, "no span is named \"%s\"; did you mean \"%s\"?", name,
                         suggestion.best);
    }
    return exists || error_set(&invocation->error, "no span is named \"%s\"", name);
}

static int show_histogram(struct invocation *invocation, const struct summary *summary,
                          const char *name) {
    struct durations durations = {0};
    if (!gather(invocation, summary, name, &durations)) {
        return EXIT_TROUBLE;
    }
    struct histogram histogram;
    durations_histogram(&durations, &histogram);
    if (invocation->wants_json) {
        write_histogram(&histogram, invocation_json(invocation));
    } else {
        struct distribution spread = durations_distribution(&durations);
        print_heading("%s: %s spans; min %s, p50 %s, p99 %s, max %s", name,
                      format_count((int64_t)durations_count(&durations)).text,
                      format_duration(spread.min_ns).text, format_duration(spread.p50_ns).text,
                      format_duration(spread.p99_ns).text, format_duration(spread.max_ns).text);
        print_line("%s", "");
        histogram_print(&histogram);
    }
    durations_free(&durations);
    return EXIT_DONE;
}

static void warn_of_missing_key(struct invocation *invocation, const struct summary *summary) {
    for (size_t i = 0; i < summary->rows.count; i++) {
        if (summary->rows.items[i].value != STRING_ABSENT) {
            return;
        }
    }
    warnings_note(&invocation->warnings, "no_such_key", "no span has a value called \"%s\"",
                  summary->grouping.by_arg);
}

static int show(struct invocation *invocation, const struct summary *summary, size_t limit) {
    const char *histogram_name = invocation_value(invocation, "histogram");
    int status = histogram_name ? show_histogram(invocation, summary, histogram_name) : EXIT_DONE;
    if (status != EXIT_DONE || (histogram_name && !invocation->wants_json)) {
        return status;
    }
    if (summary->grouping.by_arg) {
        warn_of_missing_key(invocation, summary);
    }
    if (prometheus_is_wanted(invocation)) {
        prometheus_print_summary(summary, invocation);
        return EXIT_DONE;
    }
    summary_listing listed = {0};
    summary_list(summary, limit, &listed);
    if (invocation->wants_json) {
        write_rows(summary, &listed, invocation_json(invocation));
    } else {
        print_rows(summary, &listed);
    }
    VECTOR_FREE(&listed);
    return EXIT_DONE;
}

static int run(struct invocation *invocation) {
    if (!prometheus_check_options(invocation)) {
        return EXIT_TROUBLE;
    }
    struct summary_grouping grouping = {
        .by_caller = invocation_has(invocation, "tree"),
        .by_thread = invocation_has(invocation, "by-thread"),
        .by_arg = invocation_value(invocation, "by-arg"),
    };
    if (grouping.by_caller && grouping.by_arg) {
        return invocation_fail(invocation, "--tree and --by-arg do not combine; use one of them");
    }
    size_t limit = !invocation->wants_json && terminal_columns() ? DEFAULT_ROW_LIMIT : 0;
    if (!invocation_count(invocation, "limit", &limit)) {
        return EXIT_TROUBLE;
    }
    if (invocation_has(invocation, "functions")) {
        return functions_run(invocation, limit);
    }
    struct summary *summary = summary_create(grouping);
    bool loaded = invocation_load(invocation, invocation->operands, invocation->operand_count,
                                  &summary->catalog, &summary->sink);
    int status = loaded ? show(invocation, summary, limit) : EXIT_TROUBLE;
    summary_free(summary);
    return status;
}

static const struct command_option options[] = {
    {"tree", 0, NULL, "a row for each path of nested spans"},
    {"by-thread", 0, NULL, "a row for each thread"},
    {"by-arg", 0, "KEY", "a row for each value of KEY, or of a path such as user.id"},
    {"histogram", 0, "NAME", "how the durations of the spans called NAME are spread"},
    {"functions", 0, NULL, "a row for each function that stack samples hit"},
    {"limit", 0, "N", "only the N largest rows (40 on a terminal); 0 is all"},
    PROMETHEUS_OPTION,
    {0},
};

const struct command summary_command = {
    .name = "summary",
    .summary = "show count, total, self time and percentiles for each span name",
    .usage = "TRACE... [--tree] [--by-thread] [--by-arg KEY] [--histogram NAME] [--functions]",
    .description =
        "Shows statistics for each span name, the largest total first. Self time is what\n"
        "no child span covers. Percentiles are exact. Spans that never ended are counted\n"
        "as incomplete, and are in no other figure.\n"
        "\n"
        "With --functions it shows the profile of a trace recorded with --stacks. Then\n"
        "--name and --category keep the samples that fell inside such spans.\n",
    .examples = "etch summary app.etch\n"
                "etch summary app.etch --tree --from 2s --to 3s\n"
                "etch summary app.etch --name request --by-arg tenant\n"
                "etch summary app.etch --functions --name request\n"
                "etch summary app.etch --last 1m --format prometheus\n",
    .options = options,
    .reads_traces = true,
    .min_operands = 1,
    .run = run,
};
