/* Shows the tables of schema.h to SQLite, as read-only virtual tables. */
#ifndef ETCH_ANALYZE_SQL_VIRTUAL_TABLE_H
#define ETCH_ANALYZE_SQL_VIRTUAL_TABLE_H

#include "analyze/sql/schema.h"

#include <sqlite3.h>

/* Returns SQLite's result code. The source must outlive the database. */
int sql_add_tables(sqlite3 *database, struct sql_source *source);

#endif
