/* Shows the trace's tables to SQLite as virtual tables. */
#ifndef ETCH_ANALYZE_SQL_VIRTUAL_TABLE_H
#define ETCH_ANALYZE_SQL_VIRTUAL_TABLE_H

#include "analyze/sql/demand.h"

#include <sqlite3.h>

/* Each returns SQLite's result code. */

/* The source must outlive the database. So must `demand`, which may be NULL; it is shown every
 * search that SQLite considers. */
int sql_add_table(sqlite3 *database, struct sql_source *source, const struct sql_table *table,
                  struct sql_demand *demand);
/* The functions of text/overlap_hints.h. */
int sql_add_hint_functions(sqlite3 *database);

#endif
