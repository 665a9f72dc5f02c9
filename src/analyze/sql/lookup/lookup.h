/* Finds the rows of a table that meet some conditions, in some order.
 *
 * SQLite builds no indexes on virtual tables, so a join would scan one table for each row of the
 * other. Here a look-up scans the first few times; asked again, it builds an index and keeps it. */
#ifndef ETCH_ANALYZE_SQL_LOOKUP_H
#define ETCH_ANALYZE_SQL_LOOKUP_H

#include "analyze/sql/lookup/end_tree.h"

enum {
    SQL_MAX_EQUALITIES = 4,
    SQL_MAX_ORDER_COLUMNS = 4,
    SQL_MAX_CONDITIONS = SQL_MAX_EQUALITIES + 2,
};

enum sql_relation {
    SQL_IS, /* equal, or both NULL */
    SQL_EQUAL,
    SQL_ABOVE,
    SQL_AT_LEAST,
    SQL_BELOW,
    SQL_AT_MOST,
};

struct sql_condition {
    uint8_t column;
    uint8_t relation; /* enum sql_relation */
};

/* A look-up without its values. Unused places are zero, so plans compare as bytes. */
struct sql_plan {
    /* Equalities, then the bounds of one column: the first in `order`, if that has any. */
    struct sql_condition conditions[SQL_MAX_CONDITIONS];
    uint8_t condition_count;
    uint8_t equality_count;
    uint8_t order[SQL_MAX_ORDER_COLUMNS];
    uint8_t order_count;
    bool is_descending; /* the caller reads the rows backwards */
    bool has_least_end; /* a further value is a time that ts + dur must reach */
};

struct sql_lookup {
    struct sql_plan plan;
    unsigned scan_count;
    uint32_t *index;      /* every item, sorted; or NULL */
    struct end_tree ends; /* of the index, if the plan has a least end */
};

/* A table of one trace. Start with the first two members. */
struct sql_finder {
    struct sql_source *source;
    const struct sql_table *table;
    bool is_listed;
    struct sql_rows rows;
    VECTOR(struct sql_lookup) lookups;
};

struct sql_rows sql_finder_rows(struct sql_finder *finder);
/* The plan's place in `lookups`. */
size_t sql_finder_add_plan(struct sql_finder *finder, const struct sql_plan *plan);
/* Takes a value for each condition. One of type SQL_BLOB is not applied: the caller must test that
 * condition itself. The result may lie in `room`. */
struct sql_rows sql_finder_find(struct sql_finder *finder, size_t lookup,
                                const struct sql_value *values, sql_item_vector *room);
void sql_finder_free(struct sql_finder *finder);

static inline struct sql_value sql_finder_cell(const struct sql_finder *finder, uint32_t item,
                                               size_t column) {
    return finder->table->cell(finder->source, item, finder->table->columns[column].field);
}

#endif
