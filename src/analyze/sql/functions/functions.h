/* The SQL functions that etch adds. */
#ifndef ETCH_ANALYZE_SQL_FUNCTIONS_H
#define ETCH_ANALYZE_SQL_FUNCTIONS_H

#include "analyze/sql/schema.h"

#include <sqlite3.h>

/* Each returns SQLite's result code. */

/* The source must outlive the database. Closing the database may add a warning to it. */
int sql_add_extract_arg(sqlite3 *database, struct sql_source *source);
int sql_add_slice_is_ancestor(sqlite3 *database, struct sql_source *source);
int sql_add_percentile(sqlite3 *database);
int sql_add_time_units(sqlite3 *database);

#endif
