#include "gc/dialects/vocabulary_values.h"

#include "model/types/args.h"

_Static_assert(VALUE_COUNT <= 32 && GC_FLAG_COUNT < 16, "these must fit their members");

static const char *const keys[VALUE_FIRST_AMOUNT] = {
    [VALUE_COLLECTOR] = GC_KEY_COLLECTOR,
    [VALUE_INSTANCE] = GC_KEY_INSTANCE,
    [VALUE_CYCLE] = GC_KEY_CYCLE,
    [VALUE_FLAGS] = GC_KEY_FLAGS,
    [VALUE_KIND] = GC_KEY_KIND,
    [VALUE_CAUSE] = GC_KEY_CAUSE,
    [VALUE_WORK] = GC_KEY_WORK,
    [VALUE_LABEL] = GC_KEY_LABEL,
    [VALUE_DURATION] = GC_KEY_DURATION,
    [VALUE_CPU] = GC_KEY_CPU,
    [VALUE_HEAP_BEFORE] = GC_KEY_HEAP_BEFORE,
    [VALUE_HEAP_AFTER] = GC_KEY_HEAP_AFTER,
    [VALUE_CUT] = GC_KEY_CUT,
    [VALUE_RESUMES] = GC_KEY_RESUMES,
    [VALUE_WINDOW] = GC_KEY_WINDOW,
    [VALUE_PER_THREAD] = GC_KEY_PER_THREAD,
    [VALUE_PHASE_COUNT] = GC_KEY_COUNT,
};

struct gc_values gc_values_create(const struct string_pool *strings) {
    struct gc_values values = {
        .strings = strings,
        .value_of_key = memory_allocate(string_count(strings), sizeof(uint8_t)),
        .flags_of_text = memory_allocate(string_count(strings), sizeof(uint16_t)),
    };
    for (unsigned value = VALUE_NONE + 1; value < VALUE_COUNT; value++) {
        const char *name =
            value < VALUE_FIRST_AMOUNT ? keys[value] : gc_amount_name(value - VALUE_FIRST_AMOUNT);
        string_id key = string_find(strings, name);
        if (key != STRING_ABSENT) {
            values.value_of_key[key] = (uint8_t)value;
        }
    }
    for (enum gc_work work = 0; work < GC_WORK_COUNT; work++) {
        values.works[work] = string_find(strings, gc_work_name(work));
    }
    return values;
}

void gc_values_free(struct gc_values *values) {
    memory_free(values->value_of_key);
    memory_free(values->flags_of_text);
}

void gc_values_read(struct gc_values *values, struct arg_list args) {
    uint32_t found = 0;
    for (size_t i = 0; i < args.count; i++) {
        const struct arg *arg = &args.items[i];
        if (arg->type >= ARG_OBJECT) {
            i += arg_extent(arg) - 1;
            continue;
        }
        unsigned value = values->value_of_key[arg->key];
        values->args[value] = arg;
        found |= 1U << value;
    }
    values->found = found;
}

unsigned gc_value_flags(struct gc_values *values) {
    string_id text = gc_value_string(values, VALUE_FLAGS);
    uint16_t *flags = &values->flags_of_text[text];
    if (*flags == 0) {
        *flags = (uint16_t)(gc_flags_parse(string_text(values->strings, text)) + 1);
    }
    return *flags - 1U;
}

enum gc_work gc_value_work(const struct gc_values *values) {
    string_id name = gc_value_string(values, VALUE_WORK);
    for (enum gc_work work = 0; work < GC_WORK_COUNT; work++) {
        if (values->works[work] == name) {
            return work;
        }
    }
    return GC_WORK_OTHER;
}
