/* An SQLite database in memory, with the trace's tables, views and functions. */
#ifndef ETCH_ANALYZE_SQL_DATABASE_H
#define ETCH_ANALYZE_SQL_DATABASE_H

#include "analyze/sql/demand.h"

#include <sqlite3.h>

/* Leaves out any table or view whose name the query gives to one of its own. `demand` may be NULL.
 * The database must be closed even after a failure, and before the source is freed. */
bool sql_database_open(const char *query, struct sql_source *source, struct sql_demand *demand,
                       sqlite3 **database);

#endif
