/* Draws a histogram of durations as a table of bars. */
#ifndef ETCH_CLI_HISTOGRAM_H
#define ETCH_CLI_HISTOGRAM_H

#include "base/durations.h"

void histogram_print(const struct histogram *histogram);

#endif
