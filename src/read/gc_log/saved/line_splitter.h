/* Cuts bytes into lines, whatever ends them, and takes out what a console added. */
#ifndef ETCH_READ_GC_LOG_SAVED_LINE_SPLITTER_H
#define ETCH_READ_GC_LOG_SAVED_LINE_SPLITTER_H

#include "base/input.h"

/* Whole lines, which may be changed, and after them the start of another. A zeroed one is empty. */
struct block {
    char *text;
    size_t length;
    size_t rest_bytes;
    bool is_last;
};

/* Fills a block with what follows the lines of another, which it does not touch. A line too long
 * for a block is cut, between the items of a JSON list if it is one. Free the text afterwards. */
void block_read(struct block *block, const struct block *before, struct input *input);

/* The length of the whole lines that reach at least `least_bytes` into the text. */
size_t lines_length_from(const char *text, size_t length, size_t least_bytes);

/* The line ends in a NUL, is not empty, and may be changed. Lines are counted from 0. */
typedef void line_visitor(void *context, char *line, size_t length, uint32_t number);

/* The text ends in a line break or has room for a NUL. Returns how many line breaks it had. */
uint32_t lines_split(char *text, size_t length, line_visitor *visit, void *context);
/* Drops the zeroes of a text; a hole becomes a line break. Returns the new length. */
size_t lines_drop_zeroes(char *text, size_t length);

/* Drops colours, control characters and the spaces at the end. Tabs and no-break spaces become
 * spaces. Returns the new length. */
size_t line_clean(char *line, size_t length);

#endif
