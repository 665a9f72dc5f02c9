#include "analyze/sql/query.h"

#include "analyze/sql/database.h"
#include "analyze/sql/text/overlap_hints.h"
#include "analyze/sql/text/tokens.h"
#include "base/progress.h"

#include <ctype.h>

#define SPACES " \t\n\f\r"

struct connection {
    const char *query;
    struct sql_source source;
    struct sql_failure *failure;
    sqlite3 *database;
};

/* What follows "INCLUDE PERFETTO MODULE", if a statement starts so; or else NULL. */
static const char *included_module(const char *statement) {
    static const char *const words[] = {"INCLUDE", "PERFETTO", "MODULE"};
    struct sql_token at = sql_token_at(statement);
    for (size_t i = 0; i < COUNT_OF(words); i++, at = sql_token_next(at)) {
        if (!sql_token_is(at, words[i])) {
            return NULL;
        }
    }
    return at.start;
}

/* What these hold is always there. */
static bool is_built_in(const char *module, size_t length) {
    static const char *const modules[] = {"slices.with_context", "time.conversion", NULL};
    return sql_token_is_one_of((struct sql_token){SQL_TOKEN_WORD, module, module + length},
                               modules);
}

/* Passes over what has nothing to run: spaces, comments, semicolons and built-in modules. */
static const char *skip_filler(const char *at) {
    for (;;) {
        struct sql_token token = sql_token_at(at);
        const char *module = included_module(at);
        size_t length = module ? strcspn(module, SPACES ";") : 0;
        if (sql_token_is(token, ";")) {
            at = token.end;
        } else if (module && is_built_in(module, length)) {
            at = module + length;
        } else {
            return token.start;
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

static bool open_connection(struct connection *connection, struct sql_demand *demand) {
    return sql_database_open(connection->query, &connection->source, demand,
                             &connection->database) ||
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
    const char *module = included_module(text);
    if (module) {
        fail(connection, text, module);
        return error_set(&connection->failure->error,
                         "no such module; etch has slices.with_context and time.conversion");
    }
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

static bool has_only_modules(const char *query) {
    return included_module(query) && *skip_filler(query) == '\0';
}

bool sql_check(const char *query, struct sql_demand *demand, struct sql_failure *failure) {
    if (has_only_modules(query)) {
        return true;
    }
    struct trace *empty = trace_create();
    empty->sink.finish(&empty->sink);
    struct warnings warnings = {0};
    struct connection connection = {query, {.trace = empty, .warnings = &warnings}, failure, NULL};
    const char *at = skip_filler(query);
    sqlite3_stmt *statement = NULL;
    bool is_valid = open_connection(&connection, demand) && prepare(&connection, &at, &statement);
    if (*at != '\0') { /* nothing is known of the later statements */
        demand->needs_all_names = true;
        demand->needs_all_times = true;
        demand->needs_all_columns = true;
    }
    sqlite3_finalize(statement);
    close_connection(&connection);
    warnings_free(&warnings);
    trace_free(empty);
    return is_valid;
}

/* The same statement with hints for its tests of overlap, or NULL. A view in an attached file would
 * keep the hints, and then work only in etch. */
static sqlite3_stmt *prepare_with_hints(const struct connection *connection, const char *start,
                                        const char *end) {
    struct text hinted = {0};
    sqlite3_stmt *statement = NULL;
    bool may_be_saved =
        sql_token_is(sql_token_at(start), "CREATE") && sql_count_name(connection->query, "ATTACH");
    if (!may_be_saved && sql_add_overlap_hints(start, end, &hinted)) {
        sqlite3_prepare_v2(connection->database, text_string(&hinted), -1, &statement, NULL);
    }
    text_free(&hinted);
    return statement;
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

/* The columns are named after the statement as it was written. */
static void begin_result(sqlite3_stmt *written, sqlite3_stmt *statement, bool has_row,
                         struct sql_receiver *receiver) {
    int count = sqlite3_column_count(statement);
    struct sql_result_column *columns = memory_allocate((size_t)count, sizeof *columns);
    for (int i = 0; i < count; i++) {
        columns[i].name = sqlite3_column_name(written, i);
        columns[i].type = type_of_column(statement, i, has_row);
    }
    receiver->begin(receiver, columns, (size_t)count);
    memory_free(columns);
}

/* Returns SQLite's result code. */
static int pass_rows(struct sql_source *source, sqlite3_stmt *written, sqlite3_stmt *statement,
                     struct sql_receiver *receiver) {
    int code = sqlite3_step(statement);
    source->has_shown_rows = true;
    progress_finish();
    if (code == SQLITE_ROW || code == SQLITE_DONE) {
        begin_result(written, statement, code == SQLITE_ROW, receiver);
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
static bool run_statement(struct connection *connection, const char **at,
                          struct sql_receiver *receiver) {
    const char *text = *at;
    sqlite3_stmt *written = NULL;
    if (!prepare(connection, at, &written)) {
        return false;
    }
    sqlite3_stmt *hinted =
        prepare_with_hints(connection, text, text + strlen(sqlite3_sql(written)));
    sqlite3_stmt *statement = hinted ? hinted : written;
    int code = **at ? drop_rows(statement, connection->source.warnings)
                    : pass_rows(&connection->source, written, statement, receiver);
    bool succeeded = code == SQLITE_DONE || fail(connection, text, NULL);
    sqlite3_finalize(hinted);
    sqlite3_finalize(written);
    return succeeded;
}

bool sql_run(const char *query, const struct trace *trace, const struct selection *selection,
             struct sql_receiver *receiver, struct warnings *warnings,
             struct sql_failure *failure) {
    if (has_only_modules(query)) {
        receiver->begin(receiver, NULL, 0);
        return true;
    }
    struct connection connection = {
        query, {.trace = trace, .selection = selection, .warnings = warnings}, failure, NULL};
    const char *at = skip_filler(query);
    bool succeeded =
        open_connection(&connection, NULL) && run_statement(&connection, &at, receiver);
    while (succeeded && *at) {
        succeeded = run_statement(&connection, &at, receiver);
    }
    close_connection(&connection);
    return succeeded;
}
