/* Ids that rise with time, as Perfetto's do, for items that the trace keeps in another order. */
#ifndef ETCH_ANALYZE_SQL_TABLES_NUMBERING_H
#define ETCH_ANALYZE_SQL_TABLES_NUMBERING_H

#include "analyze/sql/schema.h"

/* Fills `numbering` from a field of the table, if that has not been done. Ties keep their order. */
struct sql_rows sql_number_by_time(struct sql_source *source, const struct sql_table *table,
                                   int field, size_t count, struct sql_numbering *numbering);
/* The same for source->slices. A parent comes before a child that starts with it. */
struct sql_rows sql_number_slices(struct sql_source *source);
/* NULL for NONE. */
struct sql_value sql_id_of(struct sql_source *source, struct sql_numbering *numbering,
                           uint32_t item);

#endif
