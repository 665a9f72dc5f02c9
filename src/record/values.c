#include "record/values.h"

void values_measure(struct values *values) {
    const uint64_t *words = values->words;
    unsigned count = types_count(values->types);
    size_t budget = STRING_BUDGET_BYTES;
    values->bytes = (size_t)count * WORD_BYTES;
    for (unsigned i = 0; i < count; i++) {
        enum value_type type = types_at(values->types, count, i);
        if (type == VALUE_STRING) {
            values->string_headers[i] = string_header(words, greater(budget, LEAST_STRING_BYTES));
            size_t length = (uint32_t)values->string_headers[i];
            budget -= lesser(length, budget);
            values->bytes += round_to_words(length);
        } else if (type == VALUE_U128) {
            values->bytes += WORD_BYTES;
        }
        words += type >= VALUE_STRING ? 2 : 1;
    }
}

void values_write(const struct values *values, uint64_t *out) {
    const uint64_t *words = values->words;
    unsigned count = types_count(values->types);
    for (unsigned i = 0; i < count; i++) {
        enum value_type type = types_at(values->types, count, i);
        if (type == VALUE_STRING) {
            *out++ = values->string_headers[i];
            out = put_padded(out, (const char *)(uintptr_t)words[0],
                             (uint32_t)values->string_headers[i]);
            words += 2;
        } else {
            *out++ = *words++;
            if (type == VALUE_U128) {
                *out++ = *words++;
            }
        }
    }
}
