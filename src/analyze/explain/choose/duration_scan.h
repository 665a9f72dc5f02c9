/* The sink for the first pass over a large trace. It keeps the spans' durations and, for each
 * bucket of time, how many there were and how long the longest took. */
#ifndef ETCH_ANALYZE_EXPLAIN_CHOOSE_DURATION_SCAN_H
#define ETCH_ANALYZE_EXPLAIN_CHOOSE_DURATION_SCAN_H

#include "analyze/explain/choose/division.h"

/* The spans of one name that start in one bucket of time. */
struct time_bucket {
    string_id name;
    int64_t first_start_ns;
    int64_t last_start_ns;
    int64_t last_end_ns;
    int64_t max_ns; /* of those that may be slow */
    uint64_t count;
};

enum {
    START_SAMPLE_BITS = 10,
};

/* The starts of one span in 2^START_SAMPLE_BITS, of every name. They tell how much there is to read
 * between two times. */
typedef VECTOR(int64_t) start_sample;

struct duration_scan {
    struct sink sink;
    const struct catalog *catalog;
    const struct slow_choice *choice;
    bool takes_all_names; /* and then it keeps no buckets */
    uint64_t span_count;  /* of every name */
    start_sample starts;
    struct duration_table durations;

    int bucket_bits; /* a bucket is 2^bucket_bits ns long; they widen as the trace grows */
    VECTOR(struct time_bucket) buckets;
    struct map bucket_index;         /* (name, duration_scan_bucket_number()) */
    VECTOR(uint32_t) latest_buckets; /* for each name of `durations`; or NONE */

    VECTOR(int64_t) matched_ns; /* by track: the last start of a span with the chosen value */
    struct text scratch;
};

/* `names` may be NULL, for all. The catalog and the choice must outlive the scan. */
struct duration_scan *duration_scan_create(const struct catalog *catalog, const name_vector *names,
                                           const struct slow_choice *choice);
void duration_scan_free(struct duration_scan *scan);

static inline int64_t duration_scan_bucket_number(const struct duration_scan *scan,
                                                  int64_t start_ns) {
    return start_ns >> scan->bucket_bits;
}

#endif
