/* Copies an event's values into a record, for the shortcuts. It makes no call but to measure a C
 * string, and leaves long and NULL strings to the general path. */
#ifndef ETCH_RECORD_FAST_VALUES_H
#define ETCH_RECORD_FAST_VALUES_H

#include "record/values.h"

/* However many strings of this length an event has, none is cut. */
enum {
    FAST_STRING_BYTES = STRING_BUDGET_BYTES / RECORD_MOST_VALUES
};

/* At least one. */
FAST void fast_copy_words(uint64_t *out, const uint64_t *words, size_t count) {
    do {
        out[count - 1] = words[count - 1];
        COMPILER_BARRIER(); /* or this becomes a call to memcpy */
    } while (--count > 0);
}

/* The first and the last `piece` bytes, which may overlap. */
FAST void copy_both_ends(char *out, const char *text, size_t length, size_t piece) {
    memcpy(out, text, piece);
    memcpy(out + length - piece, text + length - piece, piece);
}

/* The length, then as put_padded(). For the short strings that events have, a call would cost more
 * than the copy. */
FAST void fast_put_string(uint64_t *out, const char *text, size_t length) {
    out[round_to_words(length) / WORD_BYTES] = 0;
    out[0] = length;
    char *bytes = (char *)(out + 1);
    if (length >= 16) {
        copy_both_ends(bytes, text, length, 16);
        for (size_t done = 16; done + 16 < length; done += 16) {
            memcpy(bytes + done, text + done, 16);
            COMPILER_BARRIER(); /* or this becomes a call to memcpy */
        }
    } else if (length >= 8) {
        copy_both_ends(bytes, text, length, 8);
    } else if (length >= 4) {
        copy_both_ends(bytes, text, length, 4);
    } else if (length >= 2) {
        copy_both_ends(bytes, text, length, 2);
    } else if (length == 1) {
        bytes[0] = text[0];
    }
}

/* More than FAST_STRING_BYTES if it is not for the shortcuts. */
FAST uint64_t fast_string_length(const char *text, uint64_t given_length) {
    if (UNLIKELY(!text)) {
        return UINT64_MAX;
    }
    return given_length == UINT64_MAX ? strnlen(text, FAST_STRING_BYTES + 1) : given_length;
}

/* Values of any types. Returns the end of what it wrote, or NULL. */
FAST uint64_t *fast_copy_values(uint64_t *out, const char *limit, const uint64_t *words,
                                uint32_t types) {
    for (types <<= __builtin_clz(types) & ~3; types; types <<= 4) {
        enum value_type type = types >> 28;
        if (UNLIKELY((char *)(out + 2) > limit)) {
            return NULL;
        }
        if (type == VALUE_STRING) {
            const char *text = (const char *)(uintptr_t)words[0];
            uint64_t length = fast_string_length(text, words[1]);
            if (UNLIKELY(length > FAST_STRING_BYTES || (char *)(out + 1) + length > limit)) {
                return NULL;
            }
            fast_put_string(out, text, length);
            out += 1 + round_to_words(length) / WORD_BYTES;
            words += 2;
            continue;
        }
        *out++ = *words++;
        if (type == VALUE_U128) {
            *out++ = *words++;
        }
    }
    return out;
}

#endif
