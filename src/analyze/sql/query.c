#include "analyze/sql/query.h"

#include "analyze/sql/functions.h"
#include "analyze/sql/virtual_table.h"

#include <ctype.h>
#include <malloc.h>

#define SPACES " \t\n\f\r"

struct connection {
    const char *query;
    struct sql_source source;
    struct sql_failure *failure;
    sqlite3 *database;
};

static void *allocate(int bytes) {
    return memory_resize(NULL, (size_t)bytes, 1);
}

static void *resize(void *block, int bytes) {
    return memory_resize(block, (size_t)bytes, 1);
}

static int block_size(void *block) {
    return (int)malloc_usable_size(block);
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

/* Passes over what holds no statement: spaces, comments and semicolons. */
static const char *skip_filler(const char *at) {
    for (;;) {
        at += strspn(at, SPACES ";");
        if (at[0] == '-' && at[1] == '-') {
            at = strchrnul(at, '\n');
        } else if (at[0] == '/' && at[1] == '*') {
            const char *end = strstr(at + 2, "*/");
            at = end ? end + 2 : strchr(at, '\0');
        } else {
            return at;
        }
    }
}

static bool is_word_byte(char byte) {
    return isalnum((unsigned char)byte) || byte == '_';
}

static const char *find_word(const char *text, const char *word) {
    const char *at = *word ? strcasestr(text, word) : NULL;
    while (at && ((at > text && is_word_byte(at[-1])) || is_word_byte(at[strlen(word)]))) {
        at = strcasestr(at + 1, word);
    }
    return at;
}

/* Where in the statement it could not be prepared, or NULL. */
static const char *place_of_fault(sqlite3 *database, const char *statement) {
#if SQLITE_VERSION_NUMBER >= 3038000
    int offset = sqlite3_error_offset(database);
    if (offset >= 0 && (size_t)offset <= strlen(statement)) {
        return statement + offset;
    }
#endif
    const char *message = sqlite3_errmsg(database);
    if (strcmp(message, "incomplete input") == 0) {
        const char *end = strchr(statement, '\0');
        while (end > statement && strchr(SPACES, end[-1])) {
            end--;
        }
        return end;
    }
    const char *name = strstr(message, ": "); /* as in "no such table: slices" */
    return name ? find_word(statement, name + 2) : NULL;
}

static bool fail(const struct connection *connection, const char *statement, const char *fault) {
    struct sql_failure *failure = connection->failure;
    failure->is_placed = fault != NULL;
    failure->offset = (size_t)((fault ? fault : statement) - connection->query);
    return error_set(&failure->error, "%s", sqlite3_errmsg(connection->database));
}

static bool open_connection(struct connection *connection) {
    configure_sqlite();
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX;
    return (sqlite3_open_v2(":memory:", &connection->database, flags, NULL) == SQLITE_OK &&
            sql_add_tables(connection->database, &connection->source) == SQLITE_OK &&
            sql_add_extract_arg(connection->database, &connection->source) == SQLITE_OK &&
            sql_add_percentile(connection->database) == SQLITE_OK) ||
           fail(connection, connection->query, NULL);
}

static void close_connection(struct connection *connection) {
    sqlite3_close(connection->database);
    sql_source_free(&connection->source);
}

/* Prepares the statement at `*at`, and moves on to the next. */
static bool prepare(const struct connection *connection, const char **at,
                    sqlite3_stmt **statement) {
    const char *text = *at;
    if (sqlite3_prepare_v2(connection->database, text, -1, statement, at) != SQLITE_OK) {
        return fail(connection, text, place_of_fault(connection->database, text));
    }
    *at = skip_filler(*at);
    if (!*statement) {
        *connection->failure = (struct sql_failure){0};
        return error_set(&connection->failure->error, "there is no statement");
    }
    return true;
}

/* Does the query have a star other than that of count(*)? It may stand for arg_set_id. */
static bool has_bare_star(const char *query) {
    const char *star = strchr(query, '*');
    while (star && star > query && star[-1] == '(' && star[1] == ')') {
        star = strchr(star + 1, '*');
    }
    return star != NULL;
}

/* Judged from the text, since later statements cannot be prepared before earlier ones have run.
 * It errs towards yes, which costs only time. */
static bool may_use_args(const char *query) {
    bool may_use = strcasestr(query, "arg") || find_word(query, "NATURAL") ||
                   find_word(query, "ATTACH") || has_bare_star(query);
    for (const struct sql_table *const *table = sql_tables(); *table; table++) {
        may_use |= (*table)->needs_args && find_word(query, (*table)->name);
    }
    return may_use;
}

bool sql_check(const char *query, bool *needs_args, struct sql_failure *failure) {
    struct trace *empty = trace_create();
    empty->sink.finish(&empty->sink);
    struct warnings warnings = {0};
    struct connection connection = {query, {.trace = empty, .warnings = &warnings}, failure, NULL};
    const char *at = skip_filler(query);
    sqlite3_stmt *statement = NULL;
    bool is_valid = open_connection(&connection) && prepare(&connection, &at, &statement);
    *needs_args = may_use_args(query);
    sqlite3_finalize(statement);
    close_connection(&connection);
    warnings_free(&warnings);
    trace_free(empty);
    return is_valid;
}

static enum sql_type type_of_column(sqlite3_stmt *statement, int column, bool has_row) {
    enum sql_type type =
        has_row ? sql_from_sqlite(sqlite3_column_value(statement, column)).type : SQL_NULL;
    const char *declared = sqlite3_column_decltype(statement, column);
    if (type != SQL_NULL || !declared) {
        return type;
    }
    return strcasestr(declared, "INT")    ? SQL_INTEGER
           : strcasestr(declared, "REAL") ? SQL_REAL
                                          : SQL_TEXT;
}

static void begin_result(sqlite3_stmt *statement, bool has_row, struct sql_receiver *receiver) {
    int count = sqlite3_column_count(statement);
    struct sql_result_column *columns = memory_allocate((size_t)count, sizeof *columns);
    for (int i = 0; i < count; i++) {
        columns[i].name = sqlite3_column_name(statement, i);
        columns[i].type = type_of_column(statement, i, has_row);
    }
    receiver->begin(receiver, columns, (size_t)count);
    memory_free(columns);
}

/* Returns SQLite's result code. */
static int pass_rows(sqlite3_stmt *statement, struct sql_receiver *receiver) {
    int code = sqlite3_step(statement);
    if (code == SQLITE_ROW || code == SQLITE_DONE) {
        begin_result(statement, code == SQLITE_ROW, receiver);
    }
    int count = sqlite3_column_count(statement);
    struct sql_value *cells = memory_allocate((size_t)count, sizeof *cells);
    for (; code == SQLITE_ROW; code = sqlite3_step(statement)) {
        for (int i = 0; i < count; i++) {
            cells[i] = sql_from_sqlite(sqlite3_column_value(statement, i));
        }
        receiver->row(receiver, cells, (size_t)count);
    }
    memory_free(cells);
    return code;
}

static int drop_rows(sqlite3_stmt *statement, struct warnings *warnings) {
    int code = sqlite3_step(statement);
    if (code == SQLITE_ROW) {
        warnings_note(warnings, "rows_not_shown",
                      "only the last statement's rows are shown, and an earlier one had some");
    }
    while (code == SQLITE_ROW) {
        code = sqlite3_step(statement);
    }
    return code;
}

/* Runs the statement at `*at`, and moves on to the next. */
static bool run_statement(const struct connection *connection, const char **at,
                          struct sql_receiver *receiver) {
    const char *text = *at;
    sqlite3_stmt *statement;
    if (!prepare(connection, at, &statement)) {
        return false;
    }
    int code =
        **at ? drop_rows(statement, connection->source.warnings) : pass_rows(statement, receiver);
    bool succeeded = code == SQLITE_DONE || fail(connection, text, NULL);
    sqlite3_finalize(statement);
    return succeeded;
}

bool sql_run(const char *query, const struct trace *trace, const struct selection *selection,
             struct sql_receiver *receiver, struct warnings *warnings,
             struct sql_failure *failure) {
    struct connection connection = {
        query, {.trace = trace, .selection = selection, .warnings = warnings}, failure, NULL};
    const char *at = skip_filler(query);
    bool succeeded = open_connection(&connection) && run_statement(&connection, &at, receiver);
    while (succeeded && *at) {
        succeeded = run_statement(&connection, &at, receiver);
    }
    close_connection(&connection);
    return succeeded;
}
