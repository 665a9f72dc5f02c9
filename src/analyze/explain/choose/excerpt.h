/* The parts of a large trace that are read in full, as a sample of it.
 *
 * Buckets of time are drawn with a chance that grows with their longest slow span, so the worst
 * spans are always among them. A span then stands for 1 / chance spans. Whatever overlaps a bucket,
 * on any thread, is read with it, and so are the spans that fired a trigger. The same trace always
 * gives the same draw.
 *
 * While one span stalls, other threads may record a great many. Such a stretch is read in outline:
 * see excerpt_filter.h. */
#ifndef ETCH_ANALYZE_EXPLAIN_CHOOSE_EXCERPT_H
#define ETCH_ANALYZE_EXPLAIN_CHOOSE_EXCERPT_H

#include "analyze/explain/choose/excerpt_plan.h"

typedef VECTOR(struct time_range) range_vector;

/* A lookback can cost far more than its bucket, so most get only a short one. */
struct bucket_draw {
    double weight; /* how many spans one of the bucket's stands for; 0 if it was not drawn */
    int64_t links_from_ns;    /* a link that was sent since then is sure to be read */
    double early_link_weight; /* how many links an earlier one stands for, besides; may be 0 */
};

struct excerpt {
    const struct duration_scan *scan;
    struct bucket_draw *draws; /* by bucket */
    range_vector ranges;       /* in order, and apart */
    range_vector full_ranges;  /* the parts of those that are not read in outline */
    int64_t least_outlined_ns; /* an outline has the spans that last this long; 0 with no outline */
};

/* The scan has buckets, and must outlive the excerpt. */
struct excerpt excerpt_draw(const struct duration_scan *scan, struct excerpt_plan plan);
void excerpt_free(struct excerpt *excerpt);

/* That of the bucket of a span with this name and start. */
struct bucket_draw excerpt_draw_of(const struct excerpt *excerpt, string_id name, int64_t start_ns);
int64_t excerpt_read_ns(const struct excerpt *excerpt);

#endif
