/* Cells of CSV, as RFC 4180 has them. The caller writes the commas and line ends. */
#ifndef ETCH_BASE_CSV_H
#define ETCH_BASE_CSV_H

#include "base/text.h"

/* Appends a cell that stays text. What a spreadsheet would run as a formula gets an apostrophe in
 * front, and control characters become visible escapes, so a row is always one line. */
void csv_add_text(struct text *row, const char *bytes, size_t length);

#endif
