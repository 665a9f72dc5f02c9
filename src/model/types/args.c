#include "model/types/args.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

static bool is_opener(const struct arg *arg) {
    return arg->type == ARG_OBJECT || arg->type == ARG_ARRAY;
}

size_t arg_extent(const struct arg *arg) {
    size_t extent = 1;
    for (size_t depth = is_opener(arg); depth > 0; extent++) {
        depth += is_opener(&arg[extent]);
        depth -= arg[extent].type == ARG_CLOSE;
    }
    return extent;
}

struct arg_list arg_members(const struct arg *arg) {
    if (!arg || !is_opener(arg)) {
        return (struct arg_list){0};
    }
    return (struct arg_list){arg + 1, arg_extent(arg) - 2};
}

const struct arg *args_find(struct arg_list args, string_id key) {
    for (size_t i = 0; i < args.count; i += arg_extent(&args.items[i])) {
        if (args.items[i].key == key) {
            return &args.items[i];
        }
    }
    return NULL;
}

const struct arg *args_find_path(struct arg_list args, const struct string_pool *strings,
                                 const char *path) {
    for (size_t i = 0; i < args.count; i += arg_extent(&args.items[i])) {
        const struct arg *arg = &args.items[i];
        size_t length = string_length(strings, arg->key);
        if (strnlen(path, length) < length ||
            memcmp(path, string_text(strings, arg->key), length) != 0) {
            continue;
        }
        if (path[length] == '\0') {
            return arg;
        }
        if (path[length] == '.' && arg->type == ARG_OBJECT) {
            const struct arg *inner = args_find_path(arg_members(arg), strings, path + length + 1);
            if (inner) {
                return inner;
            }
        }
    }
    return NULL;
}

struct arg_list args_copy(struct arg_list args, struct arena *arena) {
    size_t bytes = args.count * sizeof *args.items;
    const struct arg *copy = bytes ? memcpy(arena_allocate(arena, bytes), args.items, bytes) : NULL;
    return (struct arg_list){copy, args.count};
}

double arg_number(const struct arg *arg) {
    switch (arg ? arg->type : ARG_NULL) {
    case ARG_BOOL:
    case ARG_INT:
        return (double)arg->integer;
    case ARG_UINT:
        return (double)arg->natural;
    case ARG_DOUBLE:
        return arg->real;
    default:
        return NAN;
    }
}

static struct label format_pointer(uint64_t address) {
    struct label label;
    snprintf(label.text, sizeof label.text, "0x%" PRIx64, address);
    return label;
}

static void write_scalar(const struct arg *arg, const struct string_pool *strings,
                         struct json_writer *json, const char *key) {
    switch (arg->type) {
    case ARG_BOOL:
        json_bool(json, key, arg->integer);
        break;
    case ARG_INT:
        if (arg->integer == UNKNOWN) {
            json_raw(json, key, "-9223372036854775808"); /* here it is a value like any other */
        } else {
            json_int(json, key, arg->integer);
        }
        break;
    case ARG_UINT:
        json_uint(json, key, arg->natural);
        break;
    case ARG_DOUBLE:
        json_double(json, key, arg->real);
        break;
    case ARG_POINTER:
        json_string(json, key, format_pointer(arg->natural).text);
        break;
    case ARG_STRING:
        json_bytes(json, key, string_text(strings, arg->text), string_length(strings, arg->text));
        break;
    default:
        json_null(json, key);
    }
}

void arg_write_json(const struct arg *arg, const struct string_pool *strings,
                    struct json_writer *json, const char *key) {
    VECTOR(bool) in_object = {0}; /* for each value that is open */
    do {
        if (in_object.count > 0) {
            key = *VECTOR_LAST(&in_object) ? string_text(strings, arg->key) : NULL;
        }
        if (is_opener(arg)) {
            (arg->type == ARG_OBJECT ? json_begin_object : json_begin_array)(json, key);
            VECTOR_PUSH(&in_object, arg->type == ARG_OBJECT);
        } else if (arg->type == ARG_CLOSE && in_object.count > 0) {
            (in_object.items[--in_object.count] ? json_end_object : json_end_array)(json);
        } else {
            write_scalar(arg, strings, json, key);
        }
        arg++;
    } while (in_object.count > 0);
    VECTOR_FREE(&in_object);
}

void args_write_json(struct arg_list args, const struct string_pool *strings,
                     struct json_writer *json) {
    for (size_t i = 0; i < args.count; i += arg_extent(&args.items[i])) {
        arg_write_json(&args.items[i], strings, json, string_text(strings, args.items[i].key));
    }
}

static void describe_as_json(const struct arg *arg, const struct string_pool *strings,
                             struct text *text) {
    struct json_writer json = {.output = output_open_text(text)};
    arg_write_json(arg, strings, &json, NULL);
    struct error unused; /* writing to memory cannot fail */
    output_commit(json.output, &unused);
}

void arg_describe(const struct arg *arg, const struct string_pool *strings, struct text *text) {
    switch (arg->type) {
    case ARG_STRING:
        text_append(text, string_text(strings, arg->text), string_length(strings, arg->text));
        break;
    case ARG_BOOL:
        text_add(text, arg->integer ? "true" : "false");
        break;
    case ARG_INT:
        text_format(text, "%" PRId64, arg->integer);
        break;
    case ARG_UINT:
        text_format(text, "%" PRIu64, arg->natural);
        break;
    case ARG_DOUBLE:
        text_add(text, format_double(arg->real).text);
        break;
    case ARG_POINTER:
        text_add(text, format_pointer(arg->natural).text);
        break;
    default:
        describe_as_json(arg, strings, text);
    }
}
