/* `etch gc` for people. */
#ifndef ETCH_CLI_GC_PRINT_H
#define ETCH_CLI_GC_PRINT_H

#include "gc/gc_model.h"
#include "gc/oilpan.h"

/* A trace that is measured apart from any others. */
struct gc_run {
    const char *file; /* NULL if it is all the operands together */
    struct gc_model *model;
};

/* Everything about each collector, the one that cost most first. */
void gc_print_collectors(const struct gc_run *run, bool were_windows_chosen, size_t row_limit);
/* The verdicts on the collectors that cost most. */
void gc_print_verdicts(const struct gc_run *runs, size_t count);
void gc_print_cycles(const struct gc_model *model);
/* A row for each run's collectors, and the pauses of all runs together. */
void gc_print_runs(const struct gc_run *runs, size_t count, size_t row_limit);
void gc_print_oilpan(const struct catalog *catalog, const struct oilpan_thread *thread);

#endif
