/* Prints a row for each cycle, or for each run. */
#include "cli/gc/sections.h"

#include <inttypes.h>

void gc_print_cycles(const struct gc_model *model) {
    struct table *table = table_create(0);
    COLUMNS(table, ALIGN_RIGHT, "start", "cycle");
    COLUMNS(table, ALIGN_LEFT, "collector", "kind", "cause");
    COLUMNS(table, ALIGN_RIGHT, "duration", "pauses", "paused", "freed", "heap before", "after");
    for (size_t i = 0; i < model->cycles.count; i++) {
        const struct gc_cycle *cycle = &model->cycles.items[i];
        const struct gc_collector *collector = &model->collectors.items[cycle->collector];
        bool has_pauses = !(collector->flags & GC_NO_PAUSES);
        int64_t paused_ns = 0;
        for (size_t j = 0; j < cycle->pauses.count; j++) {
            paused_ns = add_saturating(paused_ns, gc_cycle_pause(model, cycle, j)->duration_ns);
        }
        table_time(table, model, cycle->start_ns);
        table_count(table, cycle->id);
        if (model->collectors.count > 1 && collector->thread_name) {
            table_format(table, "%s, %s", collector->name, collector->thread_name);
        } else if (model->collectors.count > 1 && collector->flags & GC_NO_PID) {
            table_format(table, "%s, %s", collector->name, text_or_dash(collector->process_name));
        } else if (model->collectors.count > 1 && collector->pid != UNKNOWN) {
            table_format(table, "%s, pid %" PRId64, collector->name, collector->pid);
        } else {
            table_text(table, collector->name);
        }
        table_text(table, text_or_dash(cycle->kind));
        table_cause(table, cycle->cause, cycle->flags & GC_FORCED);
        table_duration(table, cycle->duration_ns);
        table_count(table, has_pauses ? (int64_t)cycle->pauses.count : UNKNOWN);
        table_duration(table, has_pauses ? paused_ns : UNKNOWN);
        table_bytes(table, cycle->amounts[GC_FREED_BYTES]);
        table_bytes(table, cycle->heap_before_bytes);
        table_bytes(table, cycle->heap_after_bytes);
    }
    table_print(table);
}

static void add_run_row(struct table *table, struct ranked row) {
    const struct gc_collector *collector = row.collector;
    table_text(table, row.run->file);
    if (collector->process_name) {
        table_format(table, "%s, %s", collector->name, collector->process_name);
    } else {
        table_text(table, collector->name);
    }
    table_figures(table, collector);
}

void gc_print_runs(const struct gc_run *runs, size_t count, size_t row_limit) {
    ranking ranked = ranking_create(runs, count);
    struct durations pauses = {0};
    int64_t total_ns = 0;
    int64_t cycle_count = 0;
    for (size_t i = 0; i < ranked.count; i++) {
        const struct gc_collector *collector = ranked.items[i].collector;
        collector_gather_pauses(ranked.items[i].run->model, collector, &pauses);
        cycle_count += collector->cycle_count;
        if (collector->pauses.count) {
            total_ns = add_saturating(total_ns, collector->time_ns[GC_TIME_PAUSE]);
        }
    }
    print_heading("%s runs, each measured apart: %s collectors, %s cycles",
                  format_count((int64_t)count).text, format_count((int64_t)ranked.count).text,
                  format_count(cycle_count).text);
    if (durations_count(&pauses)) {
        section_pause_spread(&pauses, total_ns);
    }
    durations_free(&pauses);

    size_t shown = row_limit && row_limit < ranked.count ? row_limit : ranked.count;
    struct table *table = section_start("file", ALIGN_LEFT);
    COLUMNS(table, ALIGN_LEFT, "collector");
    table_add_figure_columns(table);
    for (size_t i = 0; i < shown; i++) {
        add_run_row(table, ranked.items[i]);
    }
    table_print(table);
    section_note_rest(ranked.count, shown, "rows; --json has them all");
    VECTOR_FREE(&ranked);
}
