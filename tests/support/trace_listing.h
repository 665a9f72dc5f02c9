/* Compares traces by their listings: sorted lines in which no row number or string id appears. */
#ifndef ETCH_TESTS_TRACE_LISTING_H
#define ETCH_TESTS_TRACE_LISTING_H

#include "model/table/trace.h"

enum listing_detail {
    LISTING_EVERYTHING,
    /* What each event is and when, counted from the trace's start; not its track or its parent. */
    LISTING_EVENTS,
};

/* If they are not equal, appends the first lines that differ. */
bool traces_are_equal(const struct trace *a, const struct trace *b, enum listing_detail detail,
                      struct text *difference);

#endif
