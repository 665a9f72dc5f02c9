/* Aligned tables and lines for people, on stdout.
 *
 * Cells are added left to right, row after row. Text is escaped for the terminal, so it may come
 * from a trace. Colour is used only on a terminal, and not under NO_COLOR. */
#ifndef ETCH_CLI_TABLE_H
#define ETCH_CLI_TABLE_H

#include <stddef.h>
#include <stdint.h>

enum alignment {
    ALIGN_LEFT,
    ALIGN_RIGHT,
};

struct table;

/* `indent` is the number of spaces before each line. */
struct table *table_create(unsigned indent);
/* Columns come before cells. If every title is empty, no heading is printed. */
void table_column(struct table *table, const char *title, enum alignment alignment);

void table_text(struct table *table, const char *text);
__attribute__((format(printf, 2, 3))) void table_format(struct table *table, const char *format,
                                                        ...);
/* UNKNOWN and NaN are shown as "-". */
void table_duration(struct table *table, int64_t ns);
void table_bytes(struct table *table, int64_t bytes);
void table_count(struct table *table, int64_t count);
void table_share(struct table *table, double share);
/* A bar of up to 20 characters, for a share from 0 to 1. */
void table_bar(struct table *table, double share);

/* Prints the table and frees it. */
void table_print(struct table *table);

/* A line of text, escaped as cells are. The newline is added. */
__attribute__((format(printf, 1, 2))) void print_line(const char *format, ...);
/* The same in bold. */
__attribute__((format(printf, 1, 2))) void print_heading(const char *format, ...);

#endif
