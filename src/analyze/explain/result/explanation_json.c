#include "analyze/explain/result/explanation_json.h"

#include "analyze/rounding.h"
#include "model/types/args.h"

static void write_location(const char *file, uint32_t line, struct json_writer *json) {
    json_string(json, "file", file);
    json_int(json, "line", line ? (int64_t)line : UNKNOWN);
}

static void write_function(const struct cause_function *function, const char *key,
                           struct json_writer *json) {
    if (!function) {
        json_null(json, key);
        return;
    }
    json_begin_object(json, key);
    json_string(json, "name", function->name);
    json_int(json, "extra_ns", whole_ns(function->extra_ns));
    json_double(json, "share", function->share);
    write_location(function->file, function->line, json);
    json_begin_array(json, "callers");
    for (size_t i = 0; i < function->caller_count; i++) {
        json_string(json, NULL, function->callers[i]);
    }
    json_end_array(json);
    json_end_object(json);
}

static void write_functions(const struct cause *cause, struct json_writer *json) {
    write_function(cause->common_caller, "common_caller", json);
    if (!cause->function_count) {
        json_null(json, "functions");
        return;
    }
    json_begin_array(json, "functions");
    for (size_t i = 0; i < cause->function_count; i++) {
        write_function(&cause->functions[i], NULL, json);
    }
    json_end_array(json);
}

void cause_write_json(const struct cause *cause, struct json_writer *json) {
    struct text label = {0};
    cause_describe(cause, &label);
    json_string(json, "kind", cause_kind_name(cause->kind));
    json_string(json, "name", cause->name);
    json_string(json, "label", text_string(&label));
    text_free(&label);
    json_int(json, "extra_ns", whole_ns(cause->extra_ns));
    json_double(json, "share", cause->share);
    json_string(json, "reason", cause_reason_name(cause));
    json_bool(json, "throttled", cause->is_throttled);
    json_string(json, "call", cause->call);
    json_string(json, "target", cause->target);
    bool is_lock = cause->reason == THREAD_LOCK;
    if (is_lock && cause->thread) {
        json_begin_object(json, "holder");
        json_string(json, "thread", cause->thread);
        json_string(json, "span", cause->holder_span);
        json_end_object(json);
    } else {
        json_null(json, "holder");
    }
    json_string(json, "awaited", cause->awaited);
    json_string(json, "thread", is_lock ? NULL : cause->thread);
    json_int(json, "page_faults", whole_ns(cause->page_faults));
    write_functions(cause, json);
    write_location(cause->file, cause->line, json);
}

static void write_place(uint32_t row, int64_t duration_ns, const struct trace *trace,
                        struct json_writer *json) {
    struct text track = {0};
    catalog_describe_track(&trace->catalog, explain_home_track(trace, row), &track);
    json_string(json, "track", text_string(&track));
    json_int(json, "start_ns", trace->spans.start_ns[row] - trace_start_ns(trace));
    json_int(json, "duration_ns", duration_ns);
    text_free(&track);
}

static void write_example(uint32_t row, const struct trace *trace, struct json_writer *json) {
    if (row == NONE) {
        json_null(json, "example");
        return;
    }
    json_begin_object(json, "example");
    write_place(row, trace->spans.duration_ns[row], trace, json);
    json_end_object(json);
}

static void write_figures(const struct explanation *explanation, struct json_writer *json) {
    static const char *const coverage_names[] = {
        [CONTEXT_NONE] = "none",
        [CONTEXT_CPU_ONLY] = "cpu_only",
        [CONTEXT_NO_CALLS] = "no_calls",
        [CONTEXT_FULL] = "full",
    };
    bool has_slow = explanation->slow_count > 0;
    json_string(json, "name", explanation->name);
    json_uint(json, "count", explanation->count);
    json_uint(json, "slow_count", explanation->slow_count);
    json_uint(json, "incomplete", explanation->incomplete_count);
    json_int(json, "oldest_open_ns",
             explanation->oldest_open_ns ? explanation->oldest_open_ns : UNKNOWN);
    json_bool(json, "fired", explanation->are_fired);
    json_int(json, "median_ns", explanation->median_ns);
    json_int(json, "typical_ns", explanation->typical_count ? explanation->typical_ns : UNKNOWN);
    json_int(json, "slow_ns", has_slow ? explanation->slow_ns : UNKNOWN);
    json_int(json, "extra_ns", has_slow ? explanation->extra_ns : UNKNOWN);
    json_bool(json, "has_tail", explanation->has_tail);
    json_uint(json, "examined",
              explanation->examined_slow_count + explanation->examined_typical_count);
    json_double(json, "share_error", share_rounded(explanation->sampling_error));
    json_string(json, "context", has_slow ? coverage_names[explanation->context] : NULL);
    json_begin_array(json, "humps");
    for (size_t i = 0; explanation->has_humps && i < COUNT_OF(explanation->humps); i++) {
        json_begin_object(json, NULL);
        json_double(json, "share", explanation->humps[i].share);
        json_int(json, "median_ns", explanation->humps[i].median_ns);
        json_end_object(json);
    }
    json_end_array(json);
}

static void write_wait(const struct link_wait *wait, struct json_writer *json) {
    json_begin_object(json, NULL);
    json_string(json, "from", wait->from);
    json_string(json, "to", wait->to);
    json_uint(json, "slow_count", wait->slow_count);
    json_uint(json, "typical_count", wait->typical_count);
    json_int(json, "slow_ns", whole_ns(wait->slow_ns));
    json_int(json, "typical_ns", whole_ns(wait->typical_ns));
    json_end_object(json);
}

static void write_start_wait(const struct start_wait *wait, struct json_writer *json) {
    if (!wait->from) {
        json_null(json, "wait_before");
        return;
    }
    json_begin_object(json, "wait_before");
    json_string(json, "from", wait->from);
    json_int(json, "median_ns", wait->median_ns);
    json_int(json, "slow_ns", wait->slow_ns);
    json_string(json, "behind", wait->behind);
    json_bool(json, "is_worse", wait->is_worse);
    json_end_object(json);
}

static void write_value(const struct telling_value *value, const struct trace *trace,
                        struct json_writer *json) {
    json_begin_object(json, NULL);
    json_string(json, "key", value->key);
    json_string(json, "relation", relation_symbol(value->relation));
    arg_write_json(&value->value, &trace->catalog.strings, json, "value");
    json_string(json, "span", value->span);
    json_double(json, "slow_share", value->slow_share);
    json_double(json, "typical_share", value->typical_share);
    json_double(json, "time_share", value->time_share);
    json_end_object(json);
}

static void write_concurrent(const struct concurrent_span *span, const struct trace *trace,
                             struct json_writer *json) {
    json_begin_object(json, NULL);
    json_string(json, "name", span->name);
    json_string(json, "thread", span->thread);
    json_double(json, "slow_share", span->slow_share);
    json_double(json, "typical_share", span->typical_share);
    write_example(span->example, trace, json);
    json_end_object(json);
}

static void write_worst(const struct worst_span *worst, const struct trace *trace,
                        struct json_writer *json) {
    json_begin_object(json, NULL);
    write_place(worst->row, worst->duration_ns, trace, json);
    json_int(json, "from_ns", worst->from_ns);
    json_int(json, "to_ns", worst->to_ns);
    json_end_object(json);
}

void explanation_write_json(const struct explanation *explanation, const struct trace *trace,
                            size_t max_rows, struct json_writer *json) {
    write_figures(explanation, json);
    json_begin_array(json, "causes");
    for (size_t i = 0; i < explanation->causes.count && i < max_rows; i++) {
        json_begin_object(json, NULL);
        cause_write_json(&explanation->causes.items[i], json);
        write_example(explanation->causes.items[i].example, trace, json);
        json_end_object(json);
    }
    json_end_array(json);
    json_begin_array(json, "waits");
    for (size_t i = 0; i < explanation->waits.count && i < max_rows; i++) {
        write_wait(&explanation->waits.items[i], json);
    }
    json_end_array(json);
    write_start_wait(&explanation->start_wait, json);
    json_begin_array(json, "args");
    for (size_t i = 0; i < explanation->values.count; i++) {
        write_value(&explanation->values.items[i], trace, json);
    }
    json_end_array(json);
    json_begin_array(json, "meanwhile");
    for (size_t i = 0; i < explanation->meanwhile.count; i++) {
        write_concurrent(&explanation->meanwhile.items[i], trace, json);
    }
    json_end_array(json);
    json_begin_array(json, "worst");
    for (size_t i = 0; i < explanation->worst_count; i++) {
        write_worst(&explanation->worst[i], trace, json);
    }
    json_end_array(json);
}
