/* The table `args`: a row for each value that is no object or array, under its whole key. */
#include "analyze/sql/tables/numbering.h"
#include "model/types/args.h"

enum field {
    FIELD_ID,
    FIELD_ARG_SET,
    FIELD_FLAT_KEY,
    FIELD_KEY,
    FIELD_INTEGER,
    FIELD_STRING,
    FIELD_REAL,
    FIELD_TYPE,
    FIELD_DISPLAY,
};

/* The first two of sql_source.paths. */
static const char *const prefixes[] = {"args", "debug"};

/* An object or array whose members are being listed. */
struct level {
    uint32_t path;
    uint32_t next_index; /* NONE in an object */
};

struct flattening {
    struct sql_source *source;
    struct map children; /* (path, member) to path, so that a key is spelled out only once */
    VECTOR(struct level) levels;
    struct text text;
};

static struct sql_arg_set arg_set(struct arg_list args, unsigned flags) {
    return (struct sql_arg_set){args, prefixes[(flags & EVENT_DEBUG_ARGS) != 0]};
}

struct sql_arg_set sql_find_arg_set(struct sql_source *source, int64_t id) {
    const struct trace *trace = source->trace;
    if ((uint64_t)id < trace->spans.count) {
        uint32_t span = sql_rows_item(sql_number_slices(source), (size_t)id);
        return arg_set(trace_span_args(trace, span), trace->spans.flags[span]);
    }
    uint64_t index = (uint64_t)id - trace->spans.count;
    if (index < trace->snapshots.count) {
        return arg_set(trace->snapshots.items[index].args, trace->snapshots.items[index].flags);
    }
    return arg_set((struct arg_list){0}, 0);
}

struct sql_value sql_arg_value(const struct arg *arg, const struct string_pool *strings) {
    switch (arg->type) {
    case ARG_BOOL:
    case ARG_INT:
    case ARG_UINT:
    case ARG_POINTER:
        return sql_integer(arg->integer);
    case ARG_DOUBLE:
        return sql_real(arg->real);
    case ARG_STRING:
        return sql_string(strings, arg->text);
    default:
        return sql_null();
    }
}

static string_id extend_key(struct flattening *flattening, string_id key, string_id member,
                            uint32_t index) {
    struct string_pool *texts = &flattening->source->texts;
    const struct string_pool *strings = &flattening->source->trace->catalog.strings;
    struct text *text = &flattening->text;
    text->count = 0;
    text_append(text, string_text(texts, key), string_length(texts, key));
    if (index == NONE) {
        text_add(text, ".");
        text_append(text, string_text(strings, member), string_length(strings, member));
    } else {
        text_format(text, "[%u]", index);
    }
    return string_intern(texts, text->items, text->count);
}

/* The path of the next member of the innermost level. */
static uint32_t next_path(struct flattening *flattening, string_id member) {
    struct sql_source *source = flattening->source;
    struct level *level = VECTOR_LAST(&flattening->levels);
    uint32_t index = level->next_index;
    level->next_index += index != NONE;
    uint32_t *place = map_place(&flattening->children, level->path, map_pair(member, index));
    if (*place == MAP_ABSENT) {
        struct sql_path path = source->paths.items[level->path];
        path.key = extend_key(flattening, path.key, member, index);
        if (index == NONE) {
            path.flat_key = extend_key(flattening, path.flat_key, member, index);
        }
        *place = (uint32_t)source->paths.count;
        VECTOR_PUSH(&source->paths, path);
    }
    return *place;
}

static void flatten_set(struct flattening *flattening, uint32_t id) {
    struct sql_arg_set set = sql_find_arg_set(flattening->source, id);
    flattening->levels.count = 0;
    VECTOR_PUSH(&flattening->levels, (struct level){set.prefix != prefixes[0], NONE});
    for (size_t i = 0; i < set.args.count; i++) {
        const struct arg *arg = &set.args.items[i];
        if (arg->type == ARG_CLOSE) {
            flattening->levels.count--;
            continue;
        }
        uint32_t path = next_path(flattening, arg->key);
        if (arg->type == ARG_OBJECT || arg->type == ARG_ARRAY) {
            VECTOR_PUSH(&flattening->levels,
                        (struct level){path, arg->type == ARG_ARRAY ? 0 : NONE});
        } else {
            VECTOR_PUSH(&flattening->source->leaves, (struct sql_leaf){arg, id, path});
        }
    }
}

static struct sql_rows list_args(struct sql_source *source) {
    for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
        string_id prefix = string_intern_text(&source->texts, prefixes[i]);
        VECTOR_PUSH(&source->paths, (struct sql_path){prefix, prefix});
    }
    struct flattening flattening = {.source = source};
    size_t set_count = source->trace->spans.count + source->trace->snapshots.count;
    for (size_t id = 0; id < set_count; id++) {
        flatten_set(&flattening, (uint32_t)id);
    }
    map_free(&flattening.children);
    VECTOR_FREE(&flattening.levels);
    text_free(&flattening.text);
    return (struct sql_rows){NULL, source->leaves.count};
}

static struct sql_value display_value(struct sql_source *source, const struct arg *arg) {
    const struct string_pool *strings = &source->trace->catalog.strings;
    if (arg->type == ARG_NULL || arg->type == ARG_STRING) {
        return sql_arg_value(arg, strings);
    }
    struct text text = {0};
    arg_describe(arg, strings, &text);
    struct sql_value value = sql_keep_text(source, &text);
    text_free(&text);
    return value;
}

static struct sql_value value_if(const struct sql_source *source, const struct arg *arg,
                                 enum sql_type type) {
    struct sql_value value = sql_arg_value(arg, &source->trace->catalog.strings);
    return value.type == type ? value : sql_null();
}

static struct sql_value arg_cell(struct sql_source *source, uint32_t item, int field) {
    static const char *const type_names[ARG_CLOSE] = {
        [ARG_NULL] = "null",     [ARG_BOOL] = "bool",   [ARG_INT] = "int",
        [ARG_UINT] = "uint",     [ARG_DOUBLE] = "real", [ARG_POINTER] = "pointer",
        [ARG_STRING] = "string",
    };
    const struct sql_leaf *leaf = &source->leaves.items[item];
    switch (field) {
    case FIELD_ARG_SET:
        return sql_integer(leaf->arg_set);
    case FIELD_FLAT_KEY:
        return sql_string(&source->texts, source->paths.items[leaf->path].flat_key);
    case FIELD_KEY:
        return sql_string(&source->texts, source->paths.items[leaf->path].key);
    case FIELD_INTEGER:
        return value_if(source, leaf->arg, SQL_INTEGER);
    case FIELD_STRING:
        return value_if(source, leaf->arg, SQL_TEXT);
    case FIELD_REAL:
        return value_if(source, leaf->arg, SQL_REAL);
    case FIELD_TYPE:
        return sql_text(type_names[leaf->arg->type]);
    case FIELD_DISPLAY:
        return display_value(source, leaf->arg);
    default:
        return sql_integer(item);
    }
}

static const struct sql_column columns[] = {
    {"id", SQL_INTEGER, FIELD_ID, false},
    {"arg_set_id", SQL_INTEGER, FIELD_ARG_SET, false},
    {"flat_key", SQL_TEXT, FIELD_FLAT_KEY, false},
    {"key", SQL_TEXT, FIELD_KEY, false},
    {"int_value", SQL_INTEGER, FIELD_INTEGER, false},
    {"string_value", SQL_TEXT, FIELD_STRING, false},
    {"real_value", SQL_REAL, FIELD_REAL, false},
    {"value_type", SQL_TEXT, FIELD_TYPE, false},
    {"display_value", SQL_TEXT, FIELD_DISPLAY, false},
    {0},
};

const struct sql_table sql_args_table = {
    "args", columns, list_args, arg_cell, .numbers_rows = true, .needs_args = true};
