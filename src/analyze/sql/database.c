#include "analyze/sql/database.h"

#include "analyze/sql/functions/functions.h"
#include "analyze/sql/lookup/virtual_table.h"
#include "analyze/sql/tables/views.h"
#include "analyze/sql/text/tokens.h"

static void *allocate(int bytes) {
    return memory_resize(NULL, (size_t)bytes, 1);
}

static void *resize(void *block, int bytes) {
    return memory_resize(block, (size_t)bytes, 1);
}

static int block_size(void *block) {
    return (int)memory_block_bytes(block);
}

static int round_size(int bytes) {
    return bytes;
}

static int start_allocator(void *data) {
    (void)data;
    return SQLITE_OK;
}

/* Puts SQLite under --max-memory. Once SQLite has been used, it ignores these calls. */
static void configure_sqlite(void) {
    static const sqlite3_mem_methods allocator = {
        .xMalloc = allocate,
        .xFree = memory_free,
        .xRealloc = resize,
        .xSize = block_size,
        .xRoundup = round_size,
        .xInit = start_allocator,
    };
    sqlite3_config(SQLITE_CONFIG_MALLOC, &allocator);
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
}

static bool is_created_by(const char *query, const char *name) {
    static const char *const preamble[] = {"TEMP", "TEMPORARY", "VIRTUAL", "TABLE", "VIEW",
                                           "IF",   "NOT",       "EXISTS",  NULL};
    bool is_creating = false;
    for (struct sql_token at = sql_token_at(query); at.kind != SQL_TOKEN_END;
         at = sql_token_next(at)) {
        if (is_creating && sql_token_names(at, name)) {
            return true;
        }
        is_creating =
            sql_token_is(at, "CREATE") || (is_creating && sql_token_is_one_of(at, preamble));
    }
    return false;
}

static int add_view(sqlite3 *database, const struct sql_view *view) {
    struct text statement = {0};
    text_format(&statement, "CREATE VIEW %s AS %s", view->name, view->select);
    int code = sqlite3_exec(database, text_string(&statement), NULL, NULL, NULL);
    text_free(&statement);
    return code;
}

bool sql_database_open(const char *query, struct sql_source *source, struct sql_demand *demand,
                       sqlite3 **database) {
    configure_sqlite();
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX;
    int code = sqlite3_open_v2(":memory:", database, flags, NULL);
    for (const struct sql_table *const *table = sql_tables(); *table && code == SQLITE_OK;
         table++) {
        if (!is_created_by(query, (*table)->name)) {
            code = sql_add_table(*database, source, *table, demand);
        }
    }
    for (const struct sql_view *view = sql_views(); view->name && code == SQLITE_OK; view++) {
        if (!is_created_by(query, view->name)) {
            code = add_view(*database, view);
        }
    }
    return code == SQLITE_OK && sql_add_hint_functions(*database) == SQLITE_OK &&
           sql_add_extract_arg(*database, source) == SQLITE_OK &&
           sql_add_slice_is_ancestor(*database, source) == SQLITE_OK &&
           sql_add_percentile(*database) == SQLITE_OK && sql_add_time_units(*database) == SQLITE_OK;
}
