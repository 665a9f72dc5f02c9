#include "record/event/values.h"

/* Loops over the types, from the first. */
#define FOR_EACH_TYPE(type, types)                                                                 \
    for (uint32_t rest = (types) << (__builtin_clz(types) & ~3), type; ((type) = rest >> 28) != 0; \
         rest <<= 4)

/* The word that goes before a string of which at most `most` bytes are kept. */
static uint64_t string_header(const uint64_t *words, size_t most) {
    const char *text = (const char *)(uintptr_t)words[0];
    if (!text) {
        return STRING_IS_NULL;
    }
    uint64_t length = words[1] == UINT64_MAX ? strnlen(text, most + 1) : words[1];
    return length <= most ? length : cut_at_character(text, most) | STRING_IS_CUT;
}

OUT_OF_LINE void value_list_measure_wide(struct value_list *list) {
    const uint64_t *words = list->words;
    uint64_t *header = list->string_headers;
    size_t budget = STRING_BUDGET_BYTES;
    FOR_EACH_TYPE(type, list->types) {
        if (type == VALUE_STRING) {
            *header = string_header(words, greater(budget, LEAST_STRING_BYTES));
            size_t length = (uint32_t)*header++;
            budget -= lesser(length, budget);
            list->bytes += round_to_words(length);
        } else if (type == VALUE_U128) {
            list->bytes += WORD_BYTES;
        }
        words += type >= VALUE_STRING ? 2 : 1;
    }
}

OUT_OF_LINE void value_list_write_wide(const struct value_list *list, record_word *out) {
    const uint64_t *words = list->words;
    const uint64_t *header = list->string_headers;
    FOR_EACH_TYPE(type, list->types) {
        if (type == VALUE_STRING) {
            const char *text = (const char *)(uintptr_t)words[0];
            out = put_word_and_text(out, *header, text, (uint32_t)*header);
            header++;
            words += 2;
        } else {
            *out++ = *words++;
            if (type == VALUE_U128) {
                *out++ = *words++;
            }
        }
    }
}
