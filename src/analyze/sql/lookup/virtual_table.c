#include "analyze/sql/lookup/virtual_table.h"

#include "analyze/sql/lookup/planner.h"
#include "analyze/sql/text/overlap_hints.h"
#include "base/progress.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    ROWS_A_REPORT = 1 << 16
};

/* What a module is made with. */
struct served_table {
    struct sql_finder finder;
    struct sql_demand *demand;
};

struct virtual_table {
    sqlite3_vtab base;
    struct sql_finder *finder;
    struct sql_demand *demand;
};

struct cursor {
    sqlite3_vtab_cursor base;
    struct sql_finder *finder;
    struct sql_rows rows;
    size_t position;
    bool is_descending;
    sql_item_vector room;
    int64_t argument; /* of a table function */
};

/* A table function's argument is its first hidden column, so it has none of the others. */
static int column_count(const struct sql_table *table) {
    int count = 0;
    while (table->columns[count].name && !(table->relatives && table->columns[count].is_hidden)) {
        count++;
    }
    return count;
}

static int declare(sqlite3 *database, const struct sql_table *table) {
    static const char *const type_names[] = {
        [SQL_INTEGER] = "INTEGER", [SQL_REAL] = "REAL", [SQL_TEXT] = "TEXT"};
    struct text declaration = {0};
    for (int i = 0; i < column_count(table); i++) {
        const struct sql_column *column = &table->columns[i];
        text_format(&declaration, "%s\"%s\" %s%s", declaration.count ? ", " : "CREATE TABLE t(",
                    column->name, type_names[column->type], column->is_hidden ? " HIDDEN" : "");
    }
    text_add(&declaration, table->relatives ? ", start_id INTEGER HIDDEN)" : ")");
    int code = sqlite3_declare_vtab(database, text_string(&declaration));
    text_free(&declaration);
    return code;
}

static int connect_table(sqlite3 *database, void *data, int word_count, const char *const *words,
                         sqlite3_vtab **result, char **message) {
    (void)word_count;
    (void)words;
    (void)message;
    struct served_table *served = data;
    int code = declare(database, served->finder.table);
    if (code == SQLITE_OK) {
        struct virtual_table *table = memory_allocate(1, sizeof *table);
        table->finder = &served->finder;
        table->demand = served->demand;
        *result = &table->base;
    }
    return code;
}

static int disconnect_table(sqlite3_vtab *table) {
    memory_free(table);
    return SQLITE_OK;
}

static int plan_function(struct virtual_table *table, sqlite3_index_info *request) {
    int code = SQLITE_ERROR;
    for (int i = 0; i < request->nConstraint && code != SQLITE_OK; i++) {
        const struct sqlite3_index_constraint *given = &request->aConstraint[i];
        if (given->iColumn == column_count(table->finder->table) &&
            given->op == SQLITE_INDEX_CONSTRAINT_EQ) {
            code = given->usable ? SQLITE_OK : SQLITE_CONSTRAINT;
            request->aConstraintUsage[i].argvIndex = given->usable;
        }
    }
    if (code == SQLITE_ERROR) {
        table->base.zErrMsg = sqlite3_mprintf("%s takes a slice's id", table->finder->table->name);
    }
    request->estimatedRows = 10;
    request->estimatedCost = 10;
    return code;
}

static int plan(sqlite3_vtab *base, sqlite3_index_info *request) {
    struct virtual_table *table = (struct virtual_table *)base;
    if (table->demand) {
        sql_demand_note(table->demand, table->finder->table, request);
    }
    if (table->finder->table->relatives) {
        return plan_function(table, request);
    }
    sql_plan_lookup(table->finder, request);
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

static void call_function(struct cursor *cursor, sqlite3_value *id) {
    struct sql_finder *finder = cursor->finder;
    sql_finder_rows(finder);
    struct sql_rows slices = sql_slice_table.list_rows(finder->source);
    bool is_id = sqlite3_value_numeric_type(id) == SQLITE_INTEGER;
    cursor->argument = is_id ? sqlite3_value_int64(id) : -1;
    cursor->room.count = 0;
    VECTOR_RESERVE(&cursor->room, 1);
    if ((uint64_t)cursor->argument < slices.count) {
        uint32_t span = sql_rows_item(slices, (size_t)cursor->argument);
        finder->table->relatives(finder->source, span, &cursor->room);
    }
    cursor->rows = (struct sql_rows){cursor->room.items, cursor->room.count};
}

static int start_lookup(sqlite3_vtab_cursor *base, int lookup, const char *plan_text,
                        int value_count, sqlite3_value **given) {
    (void)plan_text;
    struct cursor *cursor = (struct cursor *)base;
    struct sql_finder *finder = cursor->finder;
    cursor->position = 0;
    if (finder->table->relatives) {
        call_function(cursor, given[0]);
        return SQLITE_OK;
    }
    const struct sql_plan *chosen = &finder->lookups.items[lookup].plan;
    struct sql_value values[SQL_MAX_CONDITIONS + 1];
    for (int i = 0; i < value_count; i++) {
        values[i] =
            i < chosen->condition_count
                ? comparable_value(given[i], &finder->table->columns[chosen->conditions[i].column])
                : sql_from_sqlite(given[i]);
    }
    cursor->rows = sql_finder_find(finder, (size_t)lookup, values, &cursor->room);
    cursor->is_descending = chosen->is_descending;
    return SQLITE_OK;
}

static int advance(sqlite3_vtab_cursor *base) {
    struct cursor *cursor = (struct cursor *)base;
    if (++cursor->position % ROWS_A_REPORT == 0 && !cursor->finder->source->has_shown_rows) {
        progress_report("query", cursor->position, cursor->rows.count);
    }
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
    const struct sql_table *table = cursor->finder->table;
    if (table->relatives && column == column_count(table)) {
        sqlite3_result_int64(context, cursor->argument);
    } else {
        sql_set_result(context,
                       sql_finder_cell(cursor->finder, current_item(cursor), (size_t)column));
    }
    return SQLITE_OK;
}

static int read_row_id(sqlite3_vtab_cursor *base, sqlite3_int64 *row_id) {
    const struct cursor *cursor = (struct cursor *)base;
    uint32_t item = current_item(cursor);
    bool has_number = cursor->finder->table->numbers_rows;
    *row_id = has_number ? sql_finder_cell(cursor->finder, item, 0).integer : item;
    return SQLITE_OK;
}

typedef void sql_function(sqlite3_context *context, int count, sqlite3_value **given);

static void give_true(sqlite3_context *context, int count, sqlite3_value **given) {
    (void)count;
    (void)given;
    sqlite3_result_int(context, 1);
}

/* What this returns for a hint is the operator under which the planner then sees it. */
static int find_function(sqlite3_vtab *table, int count, const char *name, sql_function **function,
                         void **data) {
    (void)table;
    (void)data;
    if (count != 2 || strncmp(name, SQL_HINT_PREFIX, strlen(SQL_HINT_PREFIX)) != 0) {
        return 0;
    }
    *function = give_true;
    return SQLITE_INDEX_CONSTRAINT_FUNCTION + (int)strtol(name + strlen(SQL_HINT_PREFIX), NULL, 10);
}

int sql_add_hint_functions(sqlite3 *database) {
    int code = SQLITE_OK;
    for (int hint = 0; hint < SQL_HINT_COUNT && code == SQLITE_OK; hint++) {
        char name[32];
        snprintf(name, sizeof name, SQL_HINT_PREFIX "%d", hint);
        code = sqlite3_create_function(database, name, 2, SQLITE_UTF8 | SQLITE_DETERMINISTIC, NULL,
                                       give_true, NULL, NULL);
    }
    return code;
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
    .xFindFunction = find_function,
};

static void free_served(void *data) {
    struct served_table *served = data;
    sql_finder_free(&served->finder);
    memory_free(served);
}

/* The module alone would serve as a table, but sqlite_master would not list it. */
int sql_add_table(sqlite3 *database, struct sql_source *source, const struct sql_table *table,
                  struct sql_demand *demand) {
    struct served_table *served = memory_allocate(1, sizeof *served);
    *served = (struct served_table){{.source = source, .table = table}, demand};
    int code = sqlite3_create_module_v2(database, table->name, &module, served, free_served);
    if (code == SQLITE_OK) {
        struct text statement = {0};
        text_format(&statement, "CREATE VIRTUAL TABLE %s USING %s", table->name, table->name);
        code = sqlite3_exec(database, text_string(&statement), NULL, NULL, NULL);
        text_free(&statement);
    }
    return code;
}
