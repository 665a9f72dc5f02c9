/* The figures that a diff can compare. For every one, more is worse. */
#ifndef ETCH_ANALYZE_DIFF_METRICS_H
#define ETCH_ANALYZE_DIFF_METRICS_H

#include "base/error.h"

#include <stdint.h>

enum metric_id {
    METRIC_P50,
    METRIC_P90,
    METRIC_P99,
    METRIC_MEAN,
    METRIC_TOTAL,
    METRIC_SELF,
    METRIC_CPU,
    METRIC_CPU_P50,
    METRIC_SPAN_COUNT,
    METRIC_PAUSE_P50, /* this and those after it are a collector's */
    METRIC_PAUSE_P99,
    METRIC_PAUSE_MAX,
    METRIC_PAUSE_TOTAL,
    METRIC_CYCLES,
    METRIC_PARALLEL,
    METRIC_STALL,
    METRIC_INCREMENTAL,
    METRIC_CONCURRENT,
    METRIC_SAFEPOINT,
    METRIC_ID_COUNT,
};

enum metric_kind {
    METRIC_TIME,
    METRIC_TAIL_TIME, /* rests on the few slowest of a run, and so is the noisiest */
    METRIC_COUNT,
};

struct metric {
    const char *key;
    const char *title;
    enum metric_kind kind;
    bool is_sum; /* it grows with the run's length, so only a whole run gives it */
};

extern const struct metric diff_metrics[METRIC_ID_COUNT];

/* A bit for each metric_id. */
typedef uint32_t metric_set;

#define METRIC_BIT(id) ((metric_set)1 << (id))
#define METRICS_OF_COLLECTORS (METRIC_BIT(METRIC_ID_COUNT) - METRIC_BIT(METRIC_PAUSE_P50))
#define METRICS_OF_CPU (METRIC_BIT(METRIC_CPU) | METRIC_BIT(METRIC_CPU_P50))
#define METRICS_BY_DEFAULT                                                        \
    (METRIC_BIT(METRIC_P50) | METRIC_BIT(METRIC_P99) | METRIC_BIT(METRIC_TOTAL) | \
     METRICS_OF_COLLECTORS)

/* Adds a comma list of keys, each with or without its "_ns". "gc" is all of a collector's. */
bool metric_set_parse(metric_set *set, const char *list, struct error *error);

#endif
