/* Writes descriptions and strings as format/records.h lays them out. The recorder and the
 * command's .etch writer both use it. Nothing here allocates. */
#ifndef ETCH_FORMAT_ENCODING_H
#define ETCH_FORMAT_ENCODING_H

#include "format/glob.h"
#include "format/records.h"

#define CUT_MARK "\xe2\x80\xa6" /* an ellipsis */

/* What a description says. NULL texts are empty. */
struct naming {
    const char *category;
    const char *keys[RECORD_MOST_VALUES];
    const char *name;
    const char *sub; /* joined to the name by a dot, if there are both */
    const char *file;
    uint32_t types;
    uint32_t line;
};

enum {
    DESCRIPTION_MOST_BYTES = 1000,
    LEAST_TEXT_ROOM = 24
};

/* The longest start of `text`, of at most `most` bytes, that ends between two characters. */
static inline size_t cut_at_character(const char *text, size_t most) {
    size_t length = most;
    while (length > 0 && most - length < 3 && (text[length] & 0xc0) == 0x80) {
        length--;
    }
    return (text[length] & 0xc0) == 0x80 ? most : length;
}

/* Copies the text and a NUL into `room` bytes, at least 4, marking a cut. Returns the NUL's place.
 */
static __attribute__((noinline, unused)) char *put_text(char *out, size_t room, const char *text) {
    if (room < sizeof CUT_MARK) {
        __builtin_unreachable();
    }
    size_t length = text ? strnlen(text, room) : 0;
    if (length < room) {
        memcpy(out, text ? text : "", length + 1);
        return out + length;
    }
    length = cut_at_character(text, room - sizeof CUT_MARK);
    memcpy(out, text, length);
    memcpy(out + length, CUT_MARK, sizeof CUT_MARK);
    return out + length + strlen(CUT_MARK);
}

/* The same for a name and its sub-name, in at least 12 bytes. */
static inline char *put_name(char *out, size_t room, const char *name, const char *sub) {
    char *end = put_text(out, sub ? room - 2 * sizeof CUT_MARK : room, name);
    if (!sub || !*sub) {
        return end;
    }
    if (end > out) {
        *end++ = '.';
    }
    return put_text(end, room - (size_t)(end - out), sub);
}

/* Writes at most `most_bytes`, padded to a word, and returns how many. */
static inline size_t description_write_within(struct description *description, size_t most_bytes,
                                              const struct naming *naming) {
    *description = (struct description){naming->types, naming->line};
    unsigned count = types_count(naming->types);
    char *out = (char *)(description + 1);
    /* A long text leaves some room for each one after it. */
    const char *limit = (char *)description + most_bytes - (count + 2) * LEAST_TEXT_ROOM;
    out = put_text(out, (size_t)(limit - out), naming->category) + 1;
    for (unsigned i = 0; i < count; i++) {
        limit += LEAST_TEXT_ROOM;
        out = put_text(out, (size_t)(limit - out), naming->keys[i]) + 1;
    }
    limit += LEAST_TEXT_ROOM;
    out = put_name(out, (size_t)(limit - out), naming->name, naming->sub) + 1;
    limit += LEAST_TEXT_ROOM;
    out = put_text(out, (size_t)(limit - out), naming->file) + 1;
    size_t bytes = (size_t)(out - (char *)description);
    memset(out, 0, round_to_words(bytes) - bytes);
    return round_to_words(bytes);
}

static inline size_t description_write(struct description *description,
                                       const struct naming *naming) {
    return description_write_within(description, DESCRIPTION_MOST_BYTES, naming);
}

/* The texts point into the description. False if it does not lie within `bytes`. */
static inline bool description_read(const struct description *description, size_t bytes,
                                    struct naming *naming) {
    if (bytes < sizeof *description) {
        return false;
    }
    const char *texts[RECORD_MOST_VALUES + 3];
    unsigned count = types_count(description->types);
    const char *next = (const char *)(description + 1);
    for (unsigned i = 0; i < count + 3; i++) {
        texts[i] = next;
        next = memchr(next, '\0', bytes - (size_t)(next - (const char *)description));
        if (!next) {
            return false;
        }
        next++;
    }
    *naming = (struct naming){
        .category = texts[0],
        .name = texts[count + 1],
        .file = texts[count + 2],
        .types = description->types,
        .line = description->line,
    };
    memcpy(naming->keys, texts + 1, count * sizeof *texts);
    return true;
}

/* Writes bytes and pads them with zeroes, so that nothing older shows through. Returns the end. */
static inline record_word *put_padded(record_word *out, const void *bytes, size_t length) {
    size_t words = round_to_words(length) / WORD_BYTES;
    if (words > 0) {
        out[words - 1] = 0;
        memcpy(out, bytes, length);
    }
    return out + words;
}

/* A record that is no event, with its payload. Returns its end. */
static inline void *put_record(void *out, enum record_kind kind, uint32_t ticks, uint32_t field,
                               const void *payload, size_t length) {
    return put_padded(put_long_head(out, kind, ticks, field, round_to_words(length)), payload,
                      length);
}

#endif
