/* Chromium's Oilpan metrics, for each renderer's main thread. docs/gc-metrics.md defines them. */
#ifndef ETCH_GC_OILPAN_H
#define ETCH_GC_OILPAN_H

#include "base/warnings.h"
#include "model/select/selection.h"
#include "model/table/trace.h"

/* Within a precision, in the order mark, lazy sweep, complete sweep. */
enum oilpan_series_name {
    OILPAN_PRECISE_MARK,
    OILPAN_PRECISE_LAZY_SWEEP,
    OILPAN_PRECISE_COMPLETE_SWEEP,
    OILPAN_CONSERVATIVE_MARK,
    OILPAN_CONSERVATIVE_LAZY_SWEEP,
    OILPAN_CONSERVATIVE_COMPLETE_SWEEP,
    OILPAN_COALESCE,
    OILPAN_SERIES_COUNT,
};

enum {
    OILPAN_SUM_COUNT = 5
};

struct oilpan_series {
    const char *name; /* "oilpan_precise_mark" */
    VECTOR(int64_t) samples_ns;
    int64_t max_ns; /* UNKNOWN if there are no samples */
    int64_t total_ns;
};

struct oilpan_sum {
    const char *name; /* "oilpan_mark" */
    int64_t ns;
};

struct oilpan_thread {
    track_id track;
    bool has_samples;
    struct oilpan_series series[OILPAN_SERIES_COUNT];
    struct oilpan_sum sums[OILPAN_SUM_COUNT];
};

struct oilpan_metrics {
    VECTOR(struct oilpan_thread) threads;
    uint64_t event_count; /* Oilpan's spans, on any thread */
};

/* Measures the threads that `selection` names, or with none named those called CrRendererMain. */
void oilpan_measure(const struct trace *trace, const struct selection *selection,
                    struct oilpan_metrics *metrics, struct warnings *warnings);
void oilpan_free(struct oilpan_metrics *metrics);

#endif
