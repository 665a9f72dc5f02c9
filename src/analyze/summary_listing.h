/* The order in which a summary's rows are shown. */
#ifndef ETCH_ANALYZE_SUMMARY_LISTING_H
#define ETCH_ANALYZE_SUMMARY_LISTING_H

#include "analyze/summary.h"

struct listed_row {
    uint32_t row;
    uint32_t depth; /* how many callers it has */
};

typedef VECTOR(struct listed_row) summary_listing;

/* The largest total first, and each row's callees right after it. A `limit` of 0 lists all. */
void summary_list(const struct summary *summary, size_t limit, summary_listing *listed);

#endif
