/* Values over time, for a counter's track or a chart.
 *
 * A series that is too long is cut into equal runs of points, and each run keeps its least and its
 * greatest. So no spike is lost, and every point that is shown is a real one. */
#ifndef ETCH_REPORT_SECTIONS_SERIES_H
#define ETCH_REPORT_SECTIONS_SERIES_H

#include "report/page.h"

struct point {
    int64_t time_ns;
    double value;
};

typedef VECTOR(struct point) series;

/* Writes {count, points: [time, value, time, value...]}, and empties the series. */
void series_write(struct page *page, const char *key, series *points, size_t limit);

#endif
