/* What the printers of `etch gc` share. */
#ifndef ETCH_CLI_GC_SECTIONS_H
#define ETCH_CLI_GC_SECTIONS_H

#include "cli/gc/print.h"
#include "cli/table.h"

enum {
    INDENT = 2
};

/* A collector, and the run that it is of. */
struct ranked {
    const struct gc_run *run;
    const struct gc_collector *collector;
};

typedef VECTOR(struct ranked) ranking;

/* All the runs' collectors, the one that cost most first. */
ranking ranking_create(const struct gc_run *runs, size_t count);
void collector_gather_pauses(const struct gc_model *model, const struct gc_collector *collector,
                             struct durations *pauses);

/* A table after an empty line, with its first column. */
struct table *section_start(const char *title, enum alignment alignment);
/* Percentiles and a histogram. */
void section_pause_spread(struct durations *pauses, int64_t total_ns);
/* Says how many rows were left out, if any were. */
void section_note_rest(size_t count, size_t shown, const char *what);

/* NULL ends the titles. */
void table_add_columns(struct table *table, enum alignment alignment, const char *const *titles);
#define COLUMNS(table, alignment, ...) \
    table_add_columns(table, alignment, (const char *const[]){__VA_ARGS__, NULL})

/* The columns of a collector's main figures, and its cells in them. */
void table_add_figure_columns(struct table *table);
void table_figures(struct table *table, const struct gc_collector *collector);
/* A time as --from takes it. */
void table_time(struct table *table, const struct gc_model *model, int64_t time_ns);
void table_cause(struct table *table, const char *cause, bool is_forced);
const char *text_or_dash(const char *text);

#endif
