#include "write/otlp/attributes.h"

#include "base/map.h"
#include "model/types/args.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

void otlp_write_integer(struct json_writer *json, const char *key, int64_t value) {
    char digits[24];
    snprintf(digits, sizeof digits, "%" PRId64, value);
    json_string(json, key, digits);
}

static void write_double(struct json_writer *json, double value) {
    if (isfinite(value)) {
        json_double(json, "doubleValue", value);
    } else {
        json_string(json, "doubleValue",
                    isnan(value) ? "NaN"
                    : value > 0  ? "Infinity"
                                 : "-Infinity");
    }
}

/* For what OTLP has no type for: pointers, and integers past 63 bits. */
static void write_as_text(struct json_writer *json, const struct string_pool *strings,
                          const struct arg *arg) {
    struct text text = {0};
    arg_describe(arg, strings, &text);
    json_string(json, "stringValue", text_string(&text));
    text_free(&text);
}

static void write_value(struct json_writer *json, const struct string_pool *strings,
                        const char *key, const struct arg *arg);

static void write_members(struct json_writer *json, const struct string_pool *strings,
                          const struct arg *arg) {
    struct arg_list members = arg_members(arg);
    json_begin_object(json, arg->type == ARG_ARRAY ? "arrayValue" : "kvlistValue");
    json_begin_array(json, "values");
    if (arg->type == ARG_ARRAY) {
        for (size_t i = 0; i < members.count; i += arg_extent(&members.items[i])) {
            write_value(json, strings, NULL, &members.items[i]);
        }
    } else {
        otlp_write_attributes(json, strings, members);
    }
    json_end_array(json);
    json_end_object(json);
}

static void write_value(struct json_writer *json, const struct string_pool *strings,
                        const char *key, const struct arg *arg) {
    json_begin_object(json, key);
    if (arg->type == ARG_BOOL) {
        json_bool(json, "boolValue", arg->integer != 0);
    } else if (arg->type == ARG_INT || (arg->type == ARG_UINT && arg->natural <= INT64_MAX)) {
        otlp_write_integer(json, "intValue", arg->integer);
    } else if (arg->type == ARG_DOUBLE) {
        write_double(json, arg->real);
    } else if (arg->type == ARG_STRING) {
        json_bytes(json, "stringValue", string_text(strings, arg->text),
                   string_length(strings, arg->text));
    } else if (arg->type == ARG_OBJECT || arg->type == ARG_ARRAY) {
        write_members(json, strings, arg);
    } else if (arg->type != ARG_NULL) {
        write_as_text(json, strings, arg);
    }
    json_end_object(json);
}

/* Keys must be unique. Of two that are alike the first is kept, as args_find() does. */
void otlp_write_attributes(struct json_writer *json, const struct string_pool *strings,
                           struct arg_list args) {
    struct map written = {0};
    for (size_t i = 0; i < args.count; i += arg_extent(&args.items[i])) {
        const struct arg *arg = &args.items[i];
        if (!map_add(&written, arg->key, 0)) {
            continue;
        }
        json_begin_object(json, NULL);
        json_bytes(json, "key", string_text(strings, arg->key), string_length(strings, arg->key));
        write_value(json, strings, "value", arg);
        json_end_object(json);
    }
    map_free(&written);
}

void otlp_write_attribute(struct json_writer *json, const struct string_pool *strings,
                          const char *key, struct arg value) {
    json_begin_object(json, NULL);
    json_string(json, "key", key);
    write_value(json, strings, "value", &value);
    json_end_object(json);
}
