/* Tells SQLite's query planner which conditions a table can look up, and at what cost. */
#ifndef ETCH_ANALYZE_SQL_PLANNER_H
#define ETCH_ANALYZE_SQL_PLANNER_H

#include "analyze/sql/lookup/lookup.h"

#include <sqlite3.h>

/* Fills in the request's answers. Its idxNum becomes the look-up's number in the finder. */
void sql_plan_lookup(struct sql_finder *finder, sqlite3_index_info *request);

#endif
