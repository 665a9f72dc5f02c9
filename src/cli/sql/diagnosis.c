#include "cli/sql/diagnosis.h"

#include "analyze/sql/tables/views.h"
#include "cli/suggest.h"
#include "cli/terminal.h"

enum {
    SHOWN_BYTES_BEFORE = 60,
    SHOWN_BYTES_AFTER = 30,
};

static bool continues_character(char byte) {
    return (byte & 0xc0) == 0x80;
}

/* The name in a message that starts with `start`, without any "table." before it. Or NULL. */
static const char *unknown_name(const char *message, const char *start) {
    if (strncmp(message, start, strlen(start)) != 0) {
        return NULL;
    }
    const char *dot = strrchr(message, '.');
    return dot ? dot + 1 : message + strlen(start);
}

static void advise_on_table(const char *name, struct text *text) {
    struct suggestion suggestion = {.typed = name};
    for (const struct sql_table *const *table = sql_tables(); *table; table++) {
        suggestion_offer(&suggestion, (*table)->name);
    }
    for (const struct sql_view *view = sql_views(); view->name; view++) {
        suggestion_offer(&suggestion, view->name);
    }
    if (suggestion.best) {
        text_format(text, "; did you mean %s?", suggestion.best);
    } else {
        text_add(text, "; etch sql --help lists the tables");
    }
}

static void advise_on_column(const char *name, const char *query, struct text *text) {
    struct suggestion suggestion = {.typed = name};
    for (const struct sql_table *const *table = sql_tables(); *table; table++) {
        bool is_named = strcasestr(query, (*table)->name) != NULL;
        for (const struct sql_column *column = (*table)->columns; is_named && column->name;
             column++) {
            suggestion_offer(&suggestion, column->name);
        }
    }
    if (suggestion.best && strcasecmp(suggestion.best, name) != 0) {
        text_format(text, "; did you mean %s?", suggestion.best);
    }
}

static void add_advice(const char *message, const char *query, struct text *text) {
    const char *table = unknown_name(message, "no such table: ");
    const char *column = unknown_name(message, "no such column: ");
    if (table) {
        advise_on_table(table, text);
    } else if (column) {
        advise_on_column(column, query, text);
    } else if (strcasestr(message, "near \"PERFETTO\"") ||
               strcasestr(message, "near \"INCLUDE\"")) {
        text_add(text, "; etch takes SQLite's SQL, without Perfetto's own statements");
    }
}

/* A tab would put the caret out of line. */
static void add_excerpt(const char *start, const char *end, struct text *text) {
    while (start < end) {
        const char *tab = memchr(start, '\t', (size_t)(end - start));
        text_add_printable(text, start, (size_t)((tab ? tab : end) - start));
        text_add(text, tab ? " " : "");
        start = tab ? tab + 1 : end;
    }
}

static void add_marked_line(const char *line, const char *fault, struct text *text) {
    const char *start = fault - line > SHOWN_BYTES_BEFORE ? fault - SHOWN_BYTES_BEFORE : line;
    size_t rest = strcspn(fault, "\r\n");
    const char *end = fault + (rest > SHOWN_BYTES_AFTER ? SHOWN_BYTES_AFTER : rest);
    while (start < fault && continues_character(*start)) {
        start++;
    }
    while (end > fault && continues_character(*end)) {
        end--;
    }
    struct text before = {0};
    text_add(&before, start > line ? "..." : "");
    add_excerpt(start, fault, &before);
    text_format(text, "\n  %s", text_string(&before));
    add_excerpt(fault, end, text);
    text_format(text, "%s\n  %*s^", end < fault + rest ? "..." : "",
                (int)terminal_text_width(text_string(&before)), "");
    text_free(&before);
}

void sql_describe_failure(const struct sql_failure *failure, const char *query, const char *origin,
                          struct error *error) {
    const char *fault = query + failure->offset;
    const char *line = query;
    size_t line_number = 1;
    size_t column = 1;
    for (const char *at = query; at < fault; at++) {
        column += !continues_character(*at);
        if (*at == '\n') {
            line = at + 1;
            line_number++;
            column = 1;
        }
    }
    struct text text = {0};
    text_format(&text, "%s: line %zu", origin, line_number);
    if (failure->is_placed) {
        text_format(&text, ", column %zu", column);
    }
    text_format(&text, ": %.300s", failure->error.message);
    add_advice(failure->error.message, query, &text);
    if (failure->is_placed) {
        add_marked_line(line, fault, &text);
    }
    error_set(error, "%s", text_string(&text));
    text_free(&text);
}
