/* Chooses the spans that the timeline must show one by one, when there is no room for all. */
#ifndef ETCH_REPORT_TIMELINE_DETAIL_H
#define ETCH_REPORT_TIMELINE_DETAIL_H

#include "report/page.h"
#include "report/totals/duration_scale.h"

enum detail {
    DETAIL_MERGED, /* it may be merged with its neighbours */
    DETAIL_KEPT,
    DETAIL_SLOW,  /* among the slowest 1% of its name */
    DETAIL_WORST, /* an explanation or the table leads to it */
    DETAIL_COUNT,
};

/* An enum detail for each row of the trace. */
uint8_t *detail_choose(const struct page *page);

/* The innermost span that a lock's holder was in for most of the wait for it; or NONE. */
uint32_t detail_holder_span(const struct page *page, const struct thread_state *state);

#endif
