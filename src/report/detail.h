/* Chooses the spans that the timeline must show one by one, when there is no room for all. */
#ifndef ETCH_REPORT_DETAIL_H
#define ETCH_REPORT_DETAIL_H

#include "report/page.h"

enum detail {
    DETAIL_MERGED, /* it may be merged with its neighbours */
    DETAIL_KEPT,
    DETAIL_SLOW,  /* among the slowest 1% of its name */
    DETAIL_WORST, /* an explanation names it */
    DETAIL_COUNT,
};

/* An enum detail for each row of the trace. */
uint8_t *detail_choose(const struct page *page);

/* Counts durations on a scale with 16 steps to each power of two. A zeroed one is empty. */
struct duration_scale {
    size_t counts[64 * 16];
};

void duration_scale_add(struct duration_scale *scale, int64_t duration_ns);
/* A duration that no more than `count` of those added are longer than; -1 if there are no more. */
int64_t duration_scale_border_ns(const struct duration_scale *scale, size_t count);

#endif
