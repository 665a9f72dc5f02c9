#include "analyze/sql/virtual_table.h"

#include "analyze/sql/planner.h"

struct virtual_table {
    sqlite3_vtab base;
    struct sql_finder *finder;
};

struct cursor {
    sqlite3_vtab_cursor base;
    struct sql_finder *finder;
    struct sql_rows rows;
    size_t position;
    bool is_descending;
    sql_item_vector room;
};

static int declare(sqlite3 *database, const struct sql_table *table) {
    static const char *const type_names[] = {
        [SQL_INTEGER] = "INTEGER", [SQL_REAL] = "REAL", [SQL_TEXT] = "TEXT"};
    struct text declaration = {0};
    for (const struct sql_column *column = table->columns; column->name; column++) {
        text_format(&declaration, "%s\"%s\" %s%s", declaration.count ? ", " : "CREATE TABLE t(",
                    column->name, type_names[column->type], column->is_hidden ? " HIDDEN" : "");
    }
    text_add(&declaration, ")");
    int code = sqlite3_declare_vtab(database, text_string(&declaration));
    text_free(&declaration);
    return code;
}

static int connect_table(sqlite3 *database, void *finder, int word_count, const char *const *words,
                         sqlite3_vtab **result, char **message) {
    (void)word_count;
    (void)words;
    (void)message;
    int code = declare(database, ((struct sql_finder *)finder)->table);
    if (code == SQLITE_OK) {
        struct virtual_table *table = memory_allocate(1, sizeof *table);
        table->finder = finder;
        *result = &table->base;
    }
    return code;
}

static int disconnect_table(sqlite3_vtab *table) {
    memory_free(table);
    return SQLITE_OK;
}

static int plan(sqlite3_vtab *table, sqlite3_index_info *request) {
    sql_plan_lookup(((struct virtual_table *)table)->finder, request);
    return SQLITE_OK;
}

static int open_cursor(sqlite3_vtab *table, sqlite3_vtab_cursor **result) {
    struct cursor *cursor = memory_allocate(1, sizeof *cursor);
    cursor->finder = ((struct virtual_table *)table)->finder;
    *result = &cursor->base;
    return SQLITE_OK;
}

static int close_cursor(sqlite3_vtab_cursor *base) {
    struct cursor *cursor = (struct cursor *)base;
    VECTOR_FREE(&cursor->room);
    memory_free(cursor);
    return SQLITE_OK;
}

/* The value as SQLite will compare it with the column. Whether a text column and a number compare
 * as texts or as numbers depends on where the number came from, which a table is not told. */
static struct sql_value comparable_value(sqlite3_value *given, const struct sql_column *column) {
    if (column->type != SQL_TEXT) {
        sqlite3_value_numeric_type(given);
    }
    struct sql_value value = sql_from_sqlite(given);
    if (column->type == SQL_TEXT && (value.type == SQL_INTEGER || value.type == SQL_REAL)) {
        return (struct sql_value){.type = SQL_BLOB};
    }
    return value;
}

static int start_lookup(sqlite3_vtab_cursor *base, int lookup, const char *plan_text,
                        int value_count, sqlite3_value **given) {
    (void)plan_text;
    struct cursor *cursor = (struct cursor *)base;
    struct sql_finder *finder = cursor->finder;
    const struct sql_plan *chosen = &finder->lookups.items[lookup].plan;
    struct sql_value values[SQL_MAX_CONDITIONS];
    for (int i = 0; i < value_count; i++) {
        values[i] =
            comparable_value(given[i], &finder->table->columns[chosen->conditions[i].column]);
    }
    cursor->rows = sql_finder_find(finder, (size_t)lookup, values, &cursor->room);
    cursor->position = 0;
    cursor->is_descending = chosen->is_descending;
    return SQLITE_OK;
}

static int advance(sqlite3_vtab_cursor *base) {
    ((struct cursor *)base)->position++;
    return SQLITE_OK;
}

static int is_at_end(sqlite3_vtab_cursor *base) {
    const struct cursor *cursor = (struct cursor *)base;
    return cursor->position >= cursor->rows.count;
}

static uint32_t current_item(const struct cursor *cursor) {
    size_t position = cursor->position;
    return sql_rows_item(cursor->rows,
                         cursor->is_descending ? cursor->rows.count - 1 - position : position);
}

static int read_cell(sqlite3_vtab_cursor *base, sqlite3_context *context, int column) {
    const struct cursor *cursor = (struct cursor *)base;
    sql_set_result(context, sql_finder_cell(cursor->finder, current_item(cursor), (size_t)column));
    return SQLITE_OK;
}

static int read_row_id(sqlite3_vtab_cursor *base, sqlite3_int64 *row_id) {
    const struct cursor *cursor = (struct cursor *)base;
    uint32_t item = current_item(cursor);
    bool has_number = cursor->finder->table->numbers_rows;
    *row_id = has_number ? sql_finder_cell(cursor->finder, item, 0).integer : item;
    return SQLITE_OK;
}

static const sqlite3_module module = {
    .xCreate = connect_table,
    .xConnect = connect_table,
    .xBestIndex = plan,
    .xDisconnect = disconnect_table,
    .xDestroy = disconnect_table,
    .xOpen = open_cursor,
    .xClose = close_cursor,
    .xFilter = start_lookup,
    .xNext = advance,
    .xEof = is_at_end,
    .xColumn = read_cell,
    .xRowid = read_row_id,
};

static void free_finder(void *finder) {
    sql_finder_free(finder);
    memory_free(finder);
}

/* The module alone would serve as a table, but sqlite_master would not list it. */
static int add_table(sqlite3 *database, struct sql_source *source, const struct sql_table *table) {
    struct sql_finder *finder = memory_allocate(1, sizeof *finder);
    finder->source = source;
    finder->table = table;
    int code = sqlite3_create_module_v2(database, table->name, &module, finder, free_finder);
    if (code == SQLITE_OK) {
        struct text statement = {0};
        text_format(&statement, "CREATE VIRTUAL TABLE %s USING %s", table->name, table->name);
        code = sqlite3_exec(database, text_string(&statement), NULL, NULL, NULL);
        text_free(&statement);
    }
    return code;
}

int sql_add_tables(sqlite3 *database, struct sql_source *source) {
    int code = SQLITE_OK;
    for (const struct sql_table *const *table = sql_tables(); *table && code == SQLITE_OK;
         table++) {
        code = add_table(database, source, *table);
    }
    return code;
}
