/* Sorts a table's items by a column, in SQLite's order and in linear time. */
#ifndef ETCH_ANALYZE_SQL_ORDERING_H
#define ETCH_ANALYZE_SQL_ORDERING_H

#include "analyze/sql/schema.h"

/* Stable, so sorting by the last of several columns first sorts by them all. The column must not
 * hold both integers and reals. */
void sql_sort_items(struct sql_source *source, const struct sql_table *table, int field,
                    uint32_t *items, size_t count);

#endif
