/* The values of one gc.* event at a time, picked out in one pass over them. */
#ifndef ETCH_GC_DIALECTS_VOCABULARY_VALUES_H
#define ETCH_GC_DIALECTS_VOCABULARY_VALUES_H

#include "gc/draft.h"

enum gc_value {
    VALUE_NONE,
    VALUE_COLLECTOR,
    VALUE_INSTANCE,
    VALUE_CYCLE,
    VALUE_FLAGS,
    VALUE_KIND,
    VALUE_CAUSE,
    VALUE_WORK,
    VALUE_LABEL,
    VALUE_DURATION,
    VALUE_CPU,
    VALUE_HEAP_BEFORE,
    VALUE_HEAP_AFTER,
    VALUE_CUT,
    VALUE_RESUMES,
    VALUE_WINDOW,
    VALUE_PER_THREAD,
    VALUE_PHASE_COUNT,
    VALUE_FIRST_AMOUNT, /* and the others, in the order of enum gc_amount */
    VALUE_COUNT = VALUE_FIRST_AMOUNT + GC_AMOUNT_COUNT,
};

struct gc_values {
    const struct string_pool *strings;
    uint8_t *value_of_key;
    uint16_t *flags_of_text; /* each plus 1, or 0 until it is needed */
    string_id works[GC_WORK_COUNT];

    uint32_t found; /* a bit for each enum gc_value */
    const struct arg *args[VALUE_COUNT];
};

struct gc_values gc_values_create(const struct string_pool *strings);
void gc_values_free(struct gc_values *values);
void gc_values_read(struct gc_values *values, struct arg_list args);

unsigned gc_value_flags(struct gc_values *values);
enum gc_work gc_value_work(const struct gc_values *values);

/* UNKNOWN if it is absent or no number. */
static inline int64_t gc_value_integer(const struct gc_values *values, enum gc_value value) {
    return values->found >> value & 1 ? gc_arg_integer(values->args[value]) : UNKNOWN;
}

/* 0 if it is absent or no string. */
static inline string_id gc_value_string(const struct gc_values *values, enum gc_value value) {
    bool is_string = values->found >> value & 1 && values->args[value]->type == ARG_STRING;
    return is_string ? values->args[value]->text : 0;
}

#endif
