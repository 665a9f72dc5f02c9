#include "cli/table.h"

#include "base/progress.h"
#include "base/units.h"
#include "base/vector.h"
#include "cli/terminal.h"

#include <stdio.h>
#include <string.h>

#define BOLD "\033[1m"
#define BLUE "\033[34m"
#define PLAIN "\033[0m"

/* A longer cell pushes the rest of its row along, and does not widen its column. */
enum {
    WIDEST_COLUMN = 72,
    BAR_WIDTH = 20,
    GAP = 2
};

struct column {
    enum alignment alignment;
    size_t width;
};

struct cell {
    size_t offset; /* in texts */
    uint32_t width;
    bool is_bar;
};

struct table {
    unsigned indent;
    bool has_titles;
    VECTOR(struct column) columns;
    VECTOR(struct cell) cells; /* the first row is the titles */
    struct text texts;
};

struct table *table_create(unsigned indent) {
    struct table *table = memory_allocate(1, sizeof *table);
    table->indent = indent;
    return table;
}

void table_text(struct table *table, const char *text) {
    size_t offset = table->texts.count;
    text_add_printable(&table->texts, text, strlen(text));
    text_append(&table->texts, "", 1);
    size_t width = terminal_text_width(table->texts.items + offset);
    struct column *column = &table->columns.items[table->cells.count % table->columns.count];
    if (width > column->width) {
        column->width = width < WIDEST_COLUMN ? width : WIDEST_COLUMN;
    }
    VECTOR_PUSH(&table->cells, (struct cell){offset, (uint32_t)width, false});
}

void table_column(struct table *table, const char *title, enum alignment alignment) {
    VECTOR_PUSH(&table->columns, (struct column){alignment, 0});
    table->has_titles |= *title != '\0';
    table_text(table, title);
}

void table_format(struct table *table, const char *format, ...) {
    struct text text = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vformat(&text, format, arguments);
    va_end(arguments);
    table_text(table, text_string(&text));
    text_free(&text);
}

void table_duration(struct table *table, int64_t ns) {
    table_text(table, format_duration(ns).text);
}

void table_bytes(struct table *table, int64_t bytes) {
    table_text(table, format_bytes(bytes).text);
}

void table_count(struct table *table, int64_t count) {
    table_text(table, format_count(count).text);
}

void table_share(struct table *table, double share) {
    table_text(table, format_share(share).text);
}

void table_bar(struct table *table, double share) {
    struct text bar = {0};
    terminal_add_bar(&bar, share, BAR_WIDTH);
    table_text(table, text_string(&bar));
    VECTOR_LAST(&table->cells)->is_bar = true;
    text_free(&bar);
}

/* Spaces are owed until something follows them, so that no line ends in one. */
static void print_row(const struct table *table, size_t first_cell, bool has_colour) {
    size_t owed = table->indent;
    for (size_t i = 0; i < table->columns.count && first_cell + i < table->cells.count; i++) {
        const struct column *column = &table->columns.items[i];
        const struct cell *cell = &table->cells.items[first_cell + i];
        const char *text = table->texts.items + cell->offset;
        size_t padding = column->width > cell->width ? column->width - cell->width : 0;
        owed += column->alignment == ALIGN_RIGHT ? padding : 0;
        if (*text) {
            const char *style = !has_colour       ? ""
                                : first_cell == 0 ? BOLD
                                : cell->is_bar    ? BLUE
                                                  : "";
            printf("%*s%s%s%s", (int)owed, "", style, text, *style ? PLAIN : "");
            owed = 0;
        }
        owed += (column->alignment == ALIGN_LEFT ? padding : 0) + (column->width ? GAP : 0);
    }
    putchar('\n');
}

void table_print(struct table *table) {
    progress_finish();
    bool has_colour = *terminal_style(BOLD) != '\0';
    size_t first = table->has_titles ? 0 : table->columns.count;
    for (; first < table->cells.count; first += table->columns.count) {
        print_row(table, first, has_colour);
    }
    VECTOR_FREE(&table->columns);
    VECTOR_FREE(&table->cells);
    text_free(&table->texts);
    memory_free(table);
}

__attribute__((format(printf, 2, 0))) static void
print_styled(const char *style, const char *format, va_list arguments) {
    struct text line = {0};
    struct text printable = {0};
    text_vformat(&line, format, arguments);
    text_add_printable(&printable, line.items, line.count);
    progress_finish();
    printf("%s%s%s\n", style, text_string(&printable), *style ? PLAIN : "");
    text_free(&printable);
    text_free(&line);
}

void print_line(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print_styled("", format, arguments);
    va_end(arguments);
}

void print_heading(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print_styled(terminal_style(BOLD), format, arguments);
    va_end(arguments);
}
