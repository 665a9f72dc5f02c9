#include "analyze/diff/metrics.h"

#include "base/text.h"
#include "format/glob.h"

const struct metric diff_metrics[METRIC_ID_COUNT] = {
    [METRIC_P50] = {"p50_ns", "p50", METRIC_TIME, false},
    [METRIC_P90] = {"p90_ns", "p90", METRIC_TIME, false},
    [METRIC_P99] = {"p99_ns", "p99", METRIC_TAIL_TIME, false},
    [METRIC_MEAN] = {"mean_ns", "mean", METRIC_TIME, false},
    [METRIC_TOTAL] = {"total_ns", "total", METRIC_TIME, true},
    [METRIC_SELF] = {"self_ns", "self", METRIC_TIME, true},
    [METRIC_CPU] = {"cpu_ns", "cpu", METRIC_TIME, true},
    [METRIC_CPU_P50] = {"cpu_p50_ns", "cpu p50", METRIC_TIME, false},
    [METRIC_SPAN_COUNT] = {"count", "count", METRIC_COUNT, true},
    [METRIC_PAUSE_P50] = {"pause_p50_ns", "pause p50", METRIC_TIME, false},
    [METRIC_PAUSE_P99] = {"pause_p99_ns", "pause p99", METRIC_TAIL_TIME, false},
    [METRIC_PAUSE_MAX] = {"pause_max_ns", "pause max", METRIC_TAIL_TIME, false},
    [METRIC_PAUSE_TOTAL] = {"pause_total_ns", "pause total", METRIC_TIME, true},
    [METRIC_CYCLES] = {"cycles", "cycles", METRIC_COUNT, true},
    [METRIC_PARALLEL] = {"parallel_ns", "parallel", METRIC_TIME, true},
    [METRIC_STALL] = {"stall_ns", "stalls", METRIC_TIME, true},
    [METRIC_INCREMENTAL] = {"incremental_ns", "incremental", METRIC_TIME, true},
    [METRIC_CONCURRENT] = {"concurrent_ns", "concurrent", METRIC_TIME, true},
    [METRIC_SAFEPOINT] = {"safepoint_ns", "safepoints", METRIC_TIME, true},
};

static struct slice key_without_unit(const struct metric *metric) {
    size_t unit_length = metric->kind == METRIC_COUNT ? 0 : strlen("_ns");
    return (struct slice){metric->key, strlen(metric->key) - unit_length};
}

static metric_set metrics_named(struct slice word) {
    for (enum metric_id id = 0; id < METRIC_ID_COUNT; id++) {
        if (slice_equals(word, slice_of(diff_metrics[id].key)) ||
            slice_equals(word, key_without_unit(&diff_metrics[id]))) {
            return METRIC_BIT(id);
        }
    }
    return slice_equals(word, slice_of("gc")) ? METRICS_OF_COLLECTORS : 0;
}

static bool refuse(struct slice word, struct error *error) {
    struct text known = {0};
    for (enum metric_id id = 0; id < METRIC_ID_COUNT; id++) {
        struct slice key = key_without_unit(&diff_metrics[id]);
        text_format(&known, "%.*s, ", (int)key.length, key.start);
    }
    error_set(error, "there is no metric \"%.*s\"; choose from %sor gc for all of a collector's",
              (int)word.length, word.start, text_string(&known));
    text_free(&known);
    return false;
}

bool metric_set_parse(metric_set *set, const char *list, struct error *error) {
    struct slice word;
    list_take(&list, &word);
    do {
        metric_set named = metrics_named(word);
        if (!named) {
            return refuse(word, error);
        }
        *set |= named;
    } while (list_take(&list, &word));
    return true;
}
