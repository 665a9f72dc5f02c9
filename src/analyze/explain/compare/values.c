#include "analyze/explain/compare/values.h"

#include "analyze/explain/compare/value_search.h"
#include "model/types/args.h"

#include <string.h>

enum {
    MAX_VALUES = 10,
};

static bool args_are_equal(const struct arg *a, const struct arg *b) {
    if (a->type == ARG_STRING || b->type == ARG_STRING) {
        return a->type == b->type && a->text == b->text;
    }
    if (a->type == ARG_POINTER || a->type == ARG_NULL) {
        return a->type == b->type && (a->type == ARG_NULL || a->natural == b->natural);
    }
    return arg_number(a) == arg_number(b);
}

static bool source_has(const struct subjects *subjects, uint32_t row,
                       const struct telling_value *value) {
    const struct trace *trace = subjects->trace;
    string_id name = trace->spans.name[row];
    if (value->span ? value->span != catalog_text(&trace->catalog, name) : name != subjects->name) {
        return false;
    }
    const struct arg *arg =
        args_find_path(trace_span_args(trace, row), &trace->catalog.strings, value->key);
    if (!arg || value->relation == RELATION_EQUAL) {
        return arg && args_are_equal(arg, &value->value);
    }
    return relation_holds(value->relation, arg_number(arg), arg_number(&value->value));
}

/* What is telling among the subjects that have a value, and then among those that do not. */
static value_vector search_either_side(const struct subjects *subjects,
                                       const value_source_vector *sources,
                                       const struct telling_value *value, struct arena *arena) {
    bool *is_left_out = memory_allocate(subjects->list.count, sizeof *is_left_out);
    for (size_t i = 0; i < sources->count; i++) {
        is_left_out[sources->items[i].subject] |=
            source_has(subjects, sources->items[i].row, value);
    }
    value_vector all = {0};
    for (int side = 0; side < 2; side++) {
        for (size_t i = 0; i < subjects->list.count; i++) {
            is_left_out[i] = !is_left_out[i];
        }
        struct bursts bursts = bursts_find(subjects, is_left_out);
        value_vector found = value_search(subjects, sources, &bursts, arena);
        for (size_t i = 0; i < found.count; i++) {
            VECTOR_PUSH(&all, found.items[i]);
        }
        VECTOR_FREE(&found);
        bursts_free(&bursts);
    }
    memory_free(is_left_out);
    return all;
}

/* A range is fitted anew to each group of spans, so any on the same key will do for it. */
static bool is_among(const value_vector *values, const struct telling_value *value) {
    for (size_t i = 0; i < values->count; i++) {
        const struct telling_value *other = &values->items[i];
        if (other->span == value->span && strcmp(other->key, value->key) == 0 &&
            (value->relation != RELATION_EQUAL || args_are_equal(&other->value, &value->value))) {
            return true;
        }
    }
    return false;
}

static bool is_weaker(const struct telling_value *value, const struct telling_value *top) {
    return value->strength < top->strength - LEAST_SHARE_DIFFERENCE / 2;
}

/* A value that is passed down to a child, or along a link, is listed once. */
static bool is_listed(const struct explanation *explanation, const struct telling_value *value) {
    for (size_t i = 0; i < explanation->values.count; i++) {
        const struct telling_value *listed = &explanation->values.items[i];
        if (strcmp(listed->key, value->key) == 0 && listed->relation == value->relation &&
            args_are_equal(&listed->value, &value->value)) {
            return true;
        }
    }
    return false;
}

/* Much leans towards the spans that have the most telling value: the length of a slow key, or some
 * threshold on an id. A weaker value stays only if it still tells once that one is known. */
void values_explain(const struct subjects *subjects, const struct bursts *bursts,
                    struct explanation *explanation) {
    value_source_vector sources = value_sources_find(subjects);
    value_vector found = value_search(subjects, &sources, bursts, &explanation->texts);
    bool has_doubts = false;
    for (size_t i = 1; i < found.count; i++) {
        has_doubts |= is_weaker(&found.items[i], &found.items[0]);
    }
    value_vector still_telling = {0};
    if (has_doubts) {
        still_telling =
            search_either_side(subjects, &sources, &found.items[0], &explanation->texts);
    }
    for (size_t i = 0; i < found.count && explanation->values.count < MAX_VALUES; i++) {
        const struct telling_value *value = &found.items[i];
        if (!is_listed(explanation, value) &&
            (!is_weaker(value, &found.items[0]) || is_among(&still_telling, value))) {
            VECTOR_PUSH(&explanation->values, *value);
        }
    }
    VECTOR_FREE(&still_telling);
    VECTOR_FREE(&found);
    VECTOR_FREE(&sources);
}
