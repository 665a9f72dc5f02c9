/* The rows of the table of statistics, with a span for each bucket of their histograms. The
 * timeline keeps those spans, so a click on a bucket always has one to show. */
#ifndef ETCH_REPORT_TOTALS_SPAN_TABLE_H
#define ETCH_REPORT_TOTALS_SPAN_TABLE_H

#include "analyze/summary.h"
#include "report/totals/example.h"

struct span_table_row {
    const struct summary_row *figures;
    struct histogram histogram;
    struct example *longest; /* by bucket */
};

struct span_table {
    VECTOR(struct span_table_row) rows; /* the largest total first */
    size_t omitted_count;
    struct map row_index;
    VECTOR(uint32_t) latest_rows; /* by name */
};

struct span_table span_table_create(const struct summary *summary);
void span_table_free(struct span_table *table);

/* These take spans that are counted. The first says whether one is its bucket's longest so far. */
bool span_table_add(struct span_table *table, const struct catalog *catalog,
                    const struct span *span);
void span_table_offer_example(struct span_table *table, const struct catalog *catalog,
                              const struct span *span, uint32_t row);

/* The span whose duration is the row's maximum; NONE if none has ended. */
static inline uint32_t span_table_longest(const struct span_table_row *row) {
    return row->histogram.count ? row->longest[row->histogram.count - 1].row : NONE;
}

#endif
