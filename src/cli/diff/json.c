/* A decided diff as JSON. */
#include "analyze/rounding.h"
#include "cli/diff/print.h"

static void write_value(struct json_writer *json, const char *key, const struct metric *metric,
                        double value) {
    if (metric->kind != METRIC_COUNT) {
        json_int(json, key, whole_ns(value));
    } else {
        json_double(json, key, round(value * 1000) / 1000);
    }
}

static void write_figure(const struct figure *figure, struct json_writer *json) {
    json_break_line(json);
    json_begin_object(json, NULL);
    json_string(json, "name", figure->subject.name);
    json_string(json, "kind", figure->subject.kind == SUBJECT_COLLECTOR ? "gc" : "span");
    json_string(json, "category", figure->subject.category);
    json_bool(json, "async", figure->subject.kind == SUBJECT_ASYNC_SPAN);
    json_string(json, "metric", figure->metric->key);
    write_value(json, "base", figure->metric, figure->estimate.before);
    write_value(json, "new", figure->metric, figure->estimate.after);
    json_double(json, "ratio", figure->estimate.ratio);
    json_double(json, "low", figure->estimate.low);
    json_double(json, "high", figure->estimate.high);
    json_string(json, "verdict", verdict_name(figure->verdict));
    json_uint(json, "base_runs", figure->values[SIDE_BASE].count);
    json_uint(json, "new_runs", figure->values[SIDE_NEW].count);
    json_end_object(json);
}

static void write_violations(const struct rules *rules, struct json_writer *json) {
    json_begin_array(json, "violations");
    for (size_t i = 0; i < rules->violations.count; i++) {
        const struct violation *violation = &rules->violations.items[i];
        json_break_line(json);
        json_begin_object(json, NULL);
        json_string(json, "rule", rule_name(violation->rule));
        json_string(json, "name", violation->name);
        json_string(json, "message", violation->message);
        json_bool(json, "allowed", violation->is_allowed);
        json_end_object(json);
    }
    json_end_array(json);
}

static void write_regression(const struct regression *regression, struct json_writer *json) {
    json_break_line(json);
    json_begin_object(json, NULL);
    json_string(json, "name", regression->name);
    json_bool(json, "slow_only", regression->is_slow_only);
    json_bool(json, "cpu_only", regression->is_cpu_only);
    json_int(json, "extra_ns",
             whole_ns(regression->mean_ns[SIDE_NEW] - regression->mean_ns[SIDE_BASE]));
    json_begin_array(json, "causes");
    for (size_t i = 0; i < regression->causes.count; i++) {
        const struct cause_change *cause = &regression->causes.items[i];
        json_break_line(json);
        json_begin_object(json, NULL);
        json_string(json, "kind", cause->kind);
        json_string(json, "name", cause->name);
        json_string(json, "reason", cause->reason);
        json_string(json, "call", cause->call);
        json_string(json, "label", cause->label);
        json_int(json, "base_ns", whole_ns(cause->mean_ns[SIDE_BASE]));
        json_int(json, "new_ns", whole_ns(cause->mean_ns[SIDE_NEW]));
        json_int(json, "extra_ns", whole_ns(cause_change_extra_ns(cause)));
        json_double(json, "share", cause->share);
        json_end_object(json);
    }
    json_end_array(json);
    json_end_object(json);
}

void diff_write_json(const struct diff_view *view, struct json_writer *json) {
    const struct diff *diff = view->diff;
    const char *gate = diff->gate == GATE_PASSED   ? "passed"
                       : diff->gate == GATE_FAILED ? "failed"
                                                   : "undecided";
    json_uint(json, "base_runs", diff->runs[SIDE_BASE]);
    json_uint(json, "new_runs", diff->runs[SIDE_NEW]);
    json_string(json, "gate", view->outcome ? gate : NULL);
    json_int(json, "runs_needed",
             view->outcome && diff->runs_needed ? (int64_t)diff->runs_needed : UNKNOWN);
    json_bool(json, "paired", diff->is_paired);
    write_violations(view->rules, json);
    json_begin_array(json, "changes");
    for (size_t i = 0; i < diff->figures.count; i++) {
        write_figure(&diff->figures.items[i], json);
    }
    json_end_array(json);
    json_begin_array(json, "regressions");
    for (size_t i = 0; i < view->regressions->list.count; i++) {
        write_regression(&view->regressions->list.items[i], json);
    }
    json_end_array(json);
}
