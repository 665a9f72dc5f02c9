/* Pieces of output that several views of `etch gc` use. */
#include "cli/gc/sections.h"

#include "base/sort.h"
#include "cli/histogram.h"

#include <inttypes.h>

const char *text_or_dash(const char *text) {
    return text ? text : "-";
}

void table_add_columns(struct table *table, enum alignment alignment, const char *const *titles) {
    for (; *titles; titles++) {
        table_column(table, *titles, alignment);
    }
}

struct table *section_start(const char *title, enum alignment alignment) {
    print_line("%s", "");
    struct table *table = table_create(INDENT);
    table_column(table, title, alignment);
    return table;
}

void table_time(struct table *table, const struct gc_model *model, int64_t time_ns) {
    if (time_ns == UNKNOWN) {
        table_text(table, "-");
    } else {
        int64_t us = gc_model_since_start(model, time_ns) / 1000;
        table_format(table, "%" PRId64 ".%06" PRId64 "s", us / 1000000, us % 1000000);
    }
}

void table_cause(struct table *table, const char *cause, bool is_forced) {
    table_format(table, "%s%s", text_or_dash(cause), is_forced ? " (forced)" : "");
}

void section_pause_spread(struct durations *pauses, int64_t total_ns) {
    struct distribution spread = durations_distribution(pauses);
    struct table *table = section_start("pauses", ALIGN_RIGHT);
    COLUMNS(table, ALIGN_RIGHT, "total", "p50", "p90", "p99", "max");
    table_count(table, (int64_t)durations_count(pauses));
    table_duration(table, total_ns);
    table_duration(table, spread.p50_ns);
    table_duration(table, spread.p90_ns);
    table_duration(table, spread.p99_ns);
    table_duration(table, spread.max_ns);
    table_print(table);

    struct histogram histogram;
    durations_histogram(pauses, &histogram);
    print_line("%s", "");
    histogram_print(&histogram);
}

void collector_gather_pauses(const struct gc_model *model, const struct gc_collector *collector,
                             struct durations *pauses) {
    for (size_t i = 0; i < collector->pauses.count; i++) {
        durations_add(pauses, model->pauses.items[collector->pauses.first + i].duration_ns);
    }
}

void section_note_rest(size_t count, size_t shown, const char *what) {
    if (count > shown) {
        print_line("%*sand %s smaller %s", INDENT, "", format_count((int64_t)(count - shown)).text,
                   what);
    }
}

static int64_t known_cost_ns(const struct gc_collector *collector) {
    return collector->cost_ns != UNKNOWN ? collector->cost_ns : collector->time_ns[GC_TIME_PAUSE];
}

static bool cost_more(const void *first, const void *second, const void *context) {
    (void)context;
    const struct ranked *a = first;
    const struct ranked *b = second;
    return known_cost_ns(a->collector) > known_cost_ns(b->collector);
}

ranking ranking_create(const struct gc_run *runs, size_t count) {
    ranking ranked = {0};
    for (const struct gc_run *run = runs; run < runs + count; run++) {
        for (size_t i = 0; i < run->model->collectors.count; i++) {
            VECTOR_PUSH(&ranked, (struct ranked){run, &run->model->collectors.items[i]});
        }
    }
    VECTOR_SORT(&ranked, cost_more, NULL);
    return ranked;
}

void table_add_figure_columns(struct table *table) {
    COLUMNS(table, ALIGN_RIGHT, "cycles", "pauses", "paused", "cost", "p99", "max", "freed");
}

void table_figures(struct table *table, const struct gc_collector *collector) {
    table_count(table, collector->cycle_count);
    table_count(table, collector->pause_count);
    table_duration(table, collector->time_ns[GC_TIME_PAUSE]);
    table_share(table, collector->cost_share);
    table_duration(table, collector->pause_distribution.p99_ns);
    table_duration(table, collector->pause_distribution.max_ns);
    table_bytes(table, collector->freed_bytes);
}
