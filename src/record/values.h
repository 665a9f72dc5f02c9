/* Turns the words that a trace point passes into the values of a record. */
#ifndef ETCH_RECORD_VALUES_H
#define ETCH_RECORD_VALUES_H

#include "format/encoding.h"
#include "record/internal.h"

/* An event's strings share the budget, and those after a long one still get a little. */
enum {
    STRING_BUDGET_BYTES = 4096,
    LEAST_STRING_BYTES = 32
};

#define VALUES_MOST_BYTES                                                  \
    (STRING_BUDGET_BYTES + (RECORD_MOST_VALUES - 1) * LEAST_STRING_BYTES + \
     RECORD_MOST_VALUES * 2 * WORD_BYTES)

struct values {
    uint32_t types;
    const uint64_t *words;
    /* Filled in by values_measure(). */
    uint64_t string_headers[RECORD_MOST_VALUES];
    size_t bytes;
};

static inline bool types_have_string(uint32_t types) {
    for (; types; types >>= 4) {
        if ((types & 15) == VALUE_STRING) {
            return true;
        }
    }
    return false;
}

/* The word that goes before a string of which at most `most` bytes are kept. */
static inline uint64_t string_header(const uint64_t *words, size_t most) {
    const char *text = (const char *)(uintptr_t)words[0];
    if (!text) {
        return STRING_IS_NULL;
    }
    uint64_t length = words[1] == UINT64_MAX ? strnlen(text, most + 1) : words[1];
    return length <= most ? length : cut_at_character(text, most) | STRING_IS_CUT;
}

INTERNAL void values_measure(struct values *values);
INTERNAL void values_write(const struct values *values, uint64_t *out);

#endif
