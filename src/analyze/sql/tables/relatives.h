/* The slices and flows that are related to one slice, for the table functions. Each appends items.
 */
#ifndef ETCH_ANALYZE_SQL_TABLES_RELATIVES_H
#define ETCH_ANALYZE_SQL_TABLES_RELATIVES_H

#include "analyze/sql/schema.h"

/* The outermost comes first. */
void sql_find_ancestors(struct sql_source *source, uint32_t span, sql_item_vector *found);
void sql_find_descendants(struct sql_source *source, uint32_t span, sql_item_vector *found);
/* Out of the slice or its descendants, and so on from the slices that those reach. */
void sql_find_following_flows(struct sql_source *source, uint32_t span, sql_item_vector *found);
/* Into the slice or its ancestors, and so on from the slices that those leave. */
void sql_find_preceding_flows(struct sql_source *source, uint32_t span, sql_item_vector *found);
/* The chains of flows out of the slice itself, and into it. */
void sql_find_connected_flows(struct sql_source *source, uint32_t span, sql_item_vector *found);

#endif
