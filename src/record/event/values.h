/* Turns the words that a trace point passes into the values of a record. */
#ifndef ETCH_RECORD_EVENT_VALUES_H
#define ETCH_RECORD_EVENT_VALUES_H

#include "format/encoding.h"
#include "record/os/internal.h"

/* An event's strings share the budget, and those after a long one still get a little. */
enum {
    STRING_BUDGET_BYTES = 4096,
    LEAST_STRING_BYTES = 32,
    /* Up to here, a call to memcpy() would cost more than the copy. */
    SHORT_STRING_BYTES = 256,
};

/* How the values are passed. It is always a constant, so each use is compiled for one shape. */
enum shape {
    SHAPE_NONE,
    SHAPE_WORD,
    SHAPE_PAIR,
    SHAPE_STRING, /* one, as its address and a length of at most SHORT_STRING_BYTES */
    SHAPE_LIST,
};

/* Any values at all. */
struct value_list {
    uint32_t types;
    const uint64_t *words;
    /* Filled in by value_list_measure(). */
    size_t bytes;
    uint64_t string_headers[RECORD_MOST_VALUES];
};

struct values {
    uint64_t first;
    uint64_t second;
    const struct value_list *list;
};

INTERNAL void value_list_measure_wide(struct value_list *list);
INTERNAL void value_list_write_wide(const struct value_list *list, record_word *out);

/* Is any of them a string or a 128-bit number? */
FAST bool types_have_wide_value(uint32_t types) {
    return types & types >> 1 & 0x22222222;
}

FAST void value_list_measure(struct value_list *list, uint32_t types, const uint64_t *words) {
    list->types = types;
    list->words = words;
    list->bytes = (size_t)types_count(types) * WORD_BYTES;
    if (types_have_wide_value(types)) {
        value_list_measure_wide(list);
    }
}

/* The first and the last `piece` bytes, which may overlap. */
FAST void copy_both_ends(char *out, const char *text, size_t length, size_t piece) {
    memcpy(out, text, piece);
    memcpy(out + length - piece, text + length - piece, piece);
}

FAST void copy_short_text(char *out, const char *text, size_t length) {
    if (length >= 16) {
        copy_both_ends(out, text, length, 16);
        for (size_t done = 16; done + 16 < length; done += 16) {
            memcpy(out + done, text + done, 16);
            COMPILER_BARRIER(); /* or this becomes a call to memcpy */
        }
    } else if (length >= 8) {
        copy_both_ends(out, text, length, 8);
    } else if (length >= 4) {
        copy_both_ends(out, text, length, 4);
    } else if (length >= 2) {
        copy_both_ends(out, text, length, 2);
    } else if (length == 1) {
        out[0] = text[0];
    }
}

/* Writes a word, and after it a text that is padded with zeroes. Returns the end. */
FAST record_word *put_word_and_text(record_word *out, uint64_t word, const char *text,
                                    size_t length) {
    record_word *last = out + round_to_words(length) / WORD_BYTES;
    *last = 0;
    *out = word;
    copy_short_text((char *)(out + 1), text, length);
    return last + 1;
}

FAST size_t values_bytes(const struct values *values, enum shape shape) {
    switch (shape) {
    case SHAPE_LIST:
        return values->list->bytes;
    case SHAPE_STRING:
        return WORD_BYTES + round_to_words(values->second);
    default:
        return (size_t)shape * WORD_BYTES;
    }
}

FAST void values_write(const struct values *values, enum shape shape, record_word *out) {
    if (shape == SHAPE_WORD) {
        out[0] = values->first;
    } else if (shape == SHAPE_PAIR) {
        out[0] = values->first;
        COMPILER_BARRIER(); /* joining the two stores takes more instructions than it saves */
        out[1] = values->second;
    } else if (shape == SHAPE_STRING) {
        const char *text = (const char *)(uintptr_t)values->first;
        put_word_and_text(out, values->second, text, values->second);
    } else if (shape == SHAPE_LIST && types_have_wide_value(values->list->types)) {
        value_list_write_wide(values->list, out);
    } else if (shape == SHAPE_LIST) {
        const uint64_t *words = values->list->words;
        for (size_t count = values->list->bytes / WORD_BYTES; count > 0; count--) {
            out[count - 1] = words[count - 1];
            COMPILER_BARRIER(); /* or this becomes a call to memcpy */
        }
    }
}

#endif
