/* Prints a thread's Oilpan metrics, in milliseconds as Chromium does. */
#include "cli/gc/sections.h"

static void table_ms(struct table *table, int64_t ns) {
    if (ns == UNKNOWN) {
        table_text(table, "-");
    } else {
        table_format(table, "%.3f", (double)ns / 1e6);
    }
}

void gc_print_oilpan(const struct catalog *catalog, const struct oilpan_thread *thread) {
    const struct track *track = catalog_track(catalog, thread->track);
    struct text text = {0};
    catalog_describe_identity(catalog, catalog->processes.items[track->process].pid, &text);
    text_add(&text, ", ");
    catalog_describe_track(catalog, thread->track, &text);
    print_heading("pid %s", text_string(&text));

    struct table *table = section_start("metric, in ms", ALIGN_LEFT);
    COLUMNS(table, ALIGN_RIGHT, "total", "max");
    COLUMNS(table, ALIGN_LEFT, "samples");
    for (size_t i = 0; i < OILPAN_SERIES_COUNT; i++) {
        const struct oilpan_series *series = &thread->series[i];
        text.count = 0;
        for (size_t j = 0; j < series->samples_ns.count; j++) {
            text_format(&text, "%s%.3f", j ? " " : "", (double)series->samples_ns.items[j] / 1e6);
        }
        table_text(table, series->name);
        table_ms(table, series->total_ns);
        table_ms(table, series->max_ns);
        table_text(table, text_string(&text));
    }
    for (size_t i = 0; i < OILPAN_SUM_COUNT; i++) {
        table_text(table, thread->sums[i].name);
        table_ms(table, thread->sums[i].ns);
        table_text(table, "");
        table_text(table, "");
    }
    table_print(table);
    text_free(&text);
}
