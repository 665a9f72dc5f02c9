/* What depends on whether a person is watching: colour, widths, messages and the progress bar. */
#ifndef ETCH_CLI_TERMINAL_H
#define ETCH_CLI_TERMINAL_H

#include "base/error.h"
#include "base/text.h"

#include <stdbool.h>

/* Sets the locale for character widths, and draws progress if stderr is a terminal. */
void terminal_init(void);

/* An escape sequence such as "\033[1m", or "" if stdout takes no colour. */
const char *terminal_style(const char *sequence);
/* The width of stdout in columns, or 0 if it is no terminal. */
size_t terminal_columns(void);
/* The columns that printable text takes. */
size_t terminal_text_width(const char *text);
/* Appends a bar of up to `width` characters, for a share from 0 to 1. */
void terminal_add_bar(struct text *text, double share, size_t width);

/* Fails if anything printed to stdout could not be written. */
bool terminal_flush(struct error *error);

/* Prints "etch: " and a line to stderr. Control characters but newline are escaped. */
__attribute__((format(printf, 1, 2))) void print_message(const char *format, ...);
/* For when memory has run out: it allocates none. `file_name` may be NULL. */
void print_last_message(const char *file_name, const char *message);

#endif
