/* slice_is_ancestor(ancestor_id, descendant_id) */
#include "analyze/sql/functions/functions.h"
#include "analyze/sql/tables/numbering.h"

/* NONE if the value is no slice's id. */
static uint32_t span_of(struct sql_source *source, sqlite3_value *given) {
    struct sql_rows slices = sql_number_slices(source);
    bool is_id = sqlite3_value_numeric_type(given) == SQLITE_INTEGER &&
                 (uint64_t)sqlite3_value_int64(given) < slices.count;
    return is_id ? sql_rows_item(slices, (size_t)sqlite3_value_int64(given)) : NONE;
}

static void slice_is_ancestor(sqlite3_context *context, int count, sqlite3_value **given) {
    (void)count;
    struct sql_source *source = sqlite3_user_data(context);
    uint32_t ancestor = span_of(source, given[0]);
    uint32_t span = span_of(source, given[1]);
    if (ancestor == NONE || span == NONE) {
        return;
    }
    do {
        span = source->trace->spans.parent[span];
    } while (span != NONE && span > ancestor); /* a parent's row comes first */
    sqlite3_result_int(context, span == ancestor);
}

int sql_add_slice_is_ancestor(sqlite3 *database, struct sql_source *source) {
    return sqlite3_create_function(database, "slice_is_ancestor", 2,
                                   SQLITE_UTF8 | SQLITE_DETERMINISTIC, source, slice_is_ancestor,
                                   NULL, NULL);
}
