/* A summary as Prometheus metrics. */
#include "analyze/summary.h"
#include "cli/prometheus/exposition.h"
#include "cli/prometheus/metrics.h"
#include "model/types/catalog_queries.h"

#include <string.h>

enum {
    SPANS,
    INCOMPLETE,
    DURATION,
    TIME,
    SELF_TIME,
    CPU_TIME,
    WINDOW,
    LIVE,
    DROPPED,
    OVERWRITTEN,
    FAMILY_COUNT,
};

static const struct family families[FAMILY_COUNT] = {
    [SPANS] = {"etch_spans", "Finished spans that began in the window.", false},
    [INCOMPLETE] = {"etch_incomplete_spans", "Spans that began in the window and have not ended.",
                    false},
    [DURATION] = {"etch_span_duration_seconds", "Percentiles of the finished spans' durations.",
                  false},
    [TIME] = {"etch_span_time_seconds", "The sum of the finished spans' durations.", false},
    [SELF_TIME] = {"etch_span_self_seconds", "The part of that sum which no child span covers.",
                   false},
    [CPU_TIME] = {"etch_span_cpu_seconds", "The CPU time of the spans that measured it.", false},
    [WINDOW] = {"etch_window_seconds", "How much of the window has all of its events.", false},
    [LIVE] = {"etch_trace_live", "1 if the trace is still being written.", false},
    [DROPPED] = {"etch_dropped_events_total", "Events that could not be recorded.", true},
    [OVERWRITTEN] = {"etch_overwritten_events_total", "Events that a ring has overwritten.", true},
};

static void add_row(struct exposition *exposition, const struct catalog *catalog,
                    const struct summary_row *row) {
    struct text thread = {0};
    if (row->thread != NONE) {
        catalog_describe_track(catalog, row->thread, &thread);
    }
    exposition_begin_subject(exposition);
    exposition_label(exposition, "name", catalog_text(catalog, row->name));
    exposition_label(exposition, "category", catalog_text(catalog, row->category));
    exposition_label(exposition, "async", row->is_async ? "true" : NULL);
    exposition_label(exposition, "thread", text_string(&thread));
    exposition_label(exposition, "value",
                     row->value == STRING_ABSENT ? NULL : catalog_text(catalog, row->value));
    exposition_end_labels(exposition);
    text_free(&thread);

    exposition_add_count(exposition, SPANS, (int64_t)row->count);
    exposition_add_count(exposition, INCOMPLETE, (int64_t)row->incomplete);
    exposition_add_percentiles(exposition, DURATION, &row->distribution);
    exposition_add_time(exposition, TIME, NULL, row->total_ns);
    exposition_add_time(exposition, SELF_TIME, NULL, row->self_ns);
    exposition_add_time(exposition, CPU_TIME, NULL, row->cpu_ns);
}

static bool has_left_out_a_file(const struct warnings *warnings) {
    for (size_t i = 0; i < warnings->list.count; i++) {
        if (strcmp(warnings->list.items[i].kind, "unreadable") == 0) {
            return true;
        }
    }
    return false;
}

void prometheus_print_summary(const struct summary *summary, const struct invocation *invocation) {
    const struct selection *selection = &invocation->selection;
    const struct catalog *catalog = &summary->catalog;
    struct source all = catalog_combined_source(catalog);
    struct extent window = catalog_held_window(catalog, selection_window_of(selection, catalog));
    struct exposition exposition = exposition_create(families, FAMILY_COUNT);
    exposition_add_time(&exposition, WINDOW, NULL, window.last_ns - window.first_ns);
    exposition_add_count(&exposition, LIVE, all.state == SOURCE_LIVE);
    /* Totals that lack a file would fall, and look like a restart. */
    if (!has_left_out_a_file(&invocation->warnings)) {
        exposition_add_count(&exposition, DROPPED, (int64_t)all.dropped);
        exposition_add_count(&exposition, OVERWRITTEN, (int64_t)all.overwritten);
    }
    for (size_t i = 0; i < summary->rows.count; i++) {
        add_row(&exposition, catalog, &summary->rows.items[i]);
    }
    exposition_print(&exposition);
}
