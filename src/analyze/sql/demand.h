/* What a query needs of a trace, so that no more than that is read.
 *
 * While a query is prepared, SQLite shows each table the conditions that it may apply. If every use
 * of `slice` has a constant name or bounds on ts, and the query cannot tell that other slices are
 * missing, those become part of the selection. */
#ifndef ETCH_ANALYZE_SQL_DEMAND_H
#define ETCH_ANALYZE_SQL_DEMAND_H

#include "analyze/sql/schema.h"

struct sqlite3_index_info;

/* A zeroed demand has been shown nothing. */
struct sql_demand {
    bool needs_all_names;
    bool needs_all_times;
    bool needs_all_columns;
    bool uses_arg_sets;
    uint64_t used_columns; /* a bit for each of slice's */
    VECTOR(const char *) names;
    struct arena texts;
    bool has_range;
    struct time_range range;
};

/* For each time that SQLite asks a table how it would be searched. */
void sql_demand_note(struct sql_demand *demand, const struct sql_table *table,
                     struct sqlite3_index_info *request);
/* Narrows the selection, which then points into the demand, and turns off what the trace can do
 * without. */
void sql_demand_apply(const struct sql_demand *demand, const char *query,
                      struct selection *selection, struct trace *trace);
void sql_demand_free(struct sql_demand *demand);

#endif
