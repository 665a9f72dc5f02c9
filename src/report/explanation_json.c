/* An explanation as JSON. */
#include "report/explanation_json.h"

#include "analyze/rounding.h"
#include "model/args.h"

static void write_cause(const struct cause *cause, struct json_writer *json) {
    struct text label = {0};
    cause_describe(cause, &label);
    json_begin_object(json, NULL);
    json_string(json, "kind", cause_kind_name(cause->kind));
    json_string(json, "name", cause->name);
    json_string(json, "label", text_string(&label));
    json_int(json, "extra_ns", whole_ns(cause->extra_ns));
    json_double(json, "share", cause->share);
    json_end_object(json);
    text_free(&label);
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

static void write_value(const struct telling_value *value, const struct trace *trace,
                        struct json_writer *json) {
    json_begin_object(json, NULL);
    json_string(json, "key", value->key);
    json_string(json, "relation", relation_symbol(value->relation));
    arg_write_json(&value->value, &trace->catalog.strings, json, "value");
    json_double(json, "slow_share", value->slow_share);
    json_double(json, "typical_share", value->typical_share);
    json_end_object(json);
}

static void write_worst(uint32_t row, const struct trace *trace, struct json_writer *json) {
    struct text track = {0};
    catalog_describe_track(&trace->catalog, explain_home_track(trace, row), &track);
    json_begin_object(json, NULL);
    json_string(json, "track", text_string(&track));
    json_int(json, "start_ns", trace->spans.start_ns[row] - trace_start_ns(trace));
    json_int(json, "duration_ns", trace->spans.duration_ns[row]);
    json_end_object(json);
    text_free(&track);
}

void explanation_write_json(const struct explanation *explanation, const struct trace *trace,
                            size_t max_rows, struct json_writer *json) {
    json_string(json, "name", explanation->name);
    json_uint(json, "count", explanation->count);
    json_uint(json, "slow_count", explanation->slow_count);
    json_uint(json, "incomplete", explanation->incomplete_count);
    json_int(json, "typical_ns", explanation->count > 1 ? explanation->typical_ns : UNKNOWN);
    json_int(json, "slow_ns", explanation->slow_ns);
    json_int(json, "extra_ns", explanation->extra_ns);

    json_begin_array(json, "causes");
    for (size_t i = 0; i < explanation->causes.count && i < max_rows; i++) {
        write_cause(&explanation->causes.items[i], json);
    }
    json_end_array(json);
    json_begin_array(json, "waits");
    for (size_t i = 0; i < explanation->waits.count && i < max_rows; i++) {
        write_wait(&explanation->waits.items[i], json);
    }
    json_end_array(json);
    json_begin_array(json, "args");
    for (size_t i = 0; i < explanation->values.count; i++) {
        write_value(&explanation->values.items[i], trace, json);
    }
    json_end_array(json);
    json_begin_array(json, "worst");
    for (size_t i = 0; i < explanation->worst_count; i++) {
        write_worst(explanation->worst[i], trace, json);
    }
    json_end_array(json);
}
