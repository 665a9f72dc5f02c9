/* Finds the longest so many of any number of durations, roughly, in fixed memory. */
#ifndef ETCH_REPORT_TOTALS_DURATION_SCALE_H
#define ETCH_REPORT_TOTALS_DURATION_SCALE_H

#include <stddef.h>
#include <stdint.h>

/* Counts durations on a scale with 16 steps to each power of two. A zeroed one is empty. */
struct duration_scale {
    size_t counts[64 * 16];
};

void duration_scale_add(struct duration_scale *scale, int64_t duration_ns);
/* A duration that no more than `count` of those added are longer than; -1 if there are no more. */
int64_t duration_scale_border_ns(const struct duration_scale *scale, size_t count);

#endif
