/* Finds and checks the values in JSON text, and converts none of them.
 *
 * A flaw is something that JSON forbids but whose meaning is plain: it is noted, and the scan goes
 * on. Anything else fails, with the cursor on the offending byte; if that is the end of the text,
 * more text might have helped. The common cases are inline, since a trace has millions of each. */
#ifndef ETCH_BASE_JSON_SCANNER_H
#define ETCH_BASE_JSON_SCANNER_H

#include "base/text.h"
#include "base/vector.h"

#include <endian.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum {
    JSON_MAX_DEPTH = 1000
};

/* Fill `text` with less than 4 GiB, then call json_buffer_prepare(). A zeroed buffer is empty. */
struct json_buffer {
    VECTOR(char) text;     /* zeroes follow it, so a scan needs no bounds checks */
    VECTOR(uint8_t) stops; /* see json_stops.h */
};

enum json_kind {
    JSON_ABSENT,
    JSON_STRING,         /* the token is what lies between the quotes */
    JSON_ESCAPED_STRING, /* likewise, and it has escapes to be undone */
    JSON_NUMBER,
    JSON_TRUE,
    JSON_FALSE,
    JSON_NULL, /* NaN and the infinities too */
    JSON_OBJECT,
    JSON_ARRAY,
};

struct json_token {
    uint32_t start;
    uint32_t length;
    enum json_kind kind;
};

enum json_flaw {
    JSON_FLAW_NOT_FINITE,
    JSON_FLAW_UNICODE, /* bad UTF-8, or half a surrogate pair */
    JSON_FLAW_ESCAPE,  /* an unknown escape, or a control character without one */
    JSON_FLAW_COMMA,
    JSON_FLAW_COUNT
};

struct json_cursor {
    const char *text;
    const uint8_t *stops;
    size_t length;
    size_t at;
    bool is_too_deep;
    unsigned flaws;                       /* a bit for each enum json_flaw met */
    size_t flaw_offsets[JSON_FLAW_COUNT]; /* where each was first met */
};

enum json_step {
    JSON_STEP_ITEM,
    JSON_STEP_CLOSED,
    JSON_STEP_FAILED,
};

/* Makes room for `length` bytes of text. */
void json_buffer_reserve(struct json_buffer *buffer, size_t length);
void json_buffer_prepare(struct json_buffer *buffer);
void json_buffer_free(struct json_buffer *buffer);
struct json_cursor json_cursor_at(const struct json_buffer *buffer, size_t offset);

/* Appends a string token's characters, or any other token as it is written. */
void json_token_append(const char *text, struct json_token token, struct text *to);
/* The member of an object that has this key, which needs no escapes. JSON_ABSENT if none has. */
struct json_token json_find_member(const struct json_buffer *buffer, struct json_token object,
                                   const char *key);

/* The uncommon cases of the functions below. A token is returned, JSON_ABSENT on failure, because
 * one whose address is passed cannot live in registers, which halves the speed of a scan. */
struct json_token json_scan_unusual_string(struct json_cursor *cursor);
struct json_token json_scan_unusual_value(struct json_cursor *cursor);
enum json_step json_next_unusual_item(struct json_cursor *cursor, char closer, bool is_first);

static inline bool json_is_space(char byte) {
    return byte == ' ' || byte == '\n' || byte == '\r' || byte == '\t';
}

static inline bool json_is_digit(char byte) {
    return byte >= '0' && byte <= '9';
}

/* -1 for a byte that is none. */
static inline int json_hex_digit(char byte) {
    int letter = byte | 0x20;
    if (letter >= 'a' && letter <= 'f') {
        return letter - 'a' + 10;
    }
    return json_is_digit(byte) ? byte - '0' : -1;
}

static inline bool json_is_string(struct json_token token) {
    return token.kind == JSON_STRING || token.kind == JSON_ESCAPED_STRING;
}

static inline bool json_token_is(const char *text, struct json_token token, const char *word) {
    return token.length == strlen(word) && memcmp(text + token.start, word, token.length) == 0;
}

/* Eight bytes, the first of them lowest. */
static inline uint64_t json_load_word(const void *bytes) {
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return le64toh(word);
}

/* Moves past white space, and returns the byte there: 0 at the end. */
static inline char json_peek(struct json_cursor *cursor) {
    char byte = cursor->text[cursor->at];
    while ((uint8_t)byte <= ' ' && json_is_space(byte)) {
        byte = cursor->text[++cursor->at];
    }
    return byte;
}

static inline size_t json_next_stop(const struct json_cursor *cursor, size_t at) {
    uint64_t bits;
    while (!(bits = json_load_word(cursor->stops + at / 8) >> at % 8)) {
        at += 64 - at % 8;
    }
    return at + (size_t)__builtin_ctzll(bits);
}

/* Looks at eight bytes at once, because a branch on each digit is mispredicted at the last. */
static inline size_t json_skip_digits(const char *text, size_t at) {
    const uint64_t each_byte = 0x0101010101010101;
    for (;;) {
        uint64_t values = json_load_word(text + at) ^ '0' * each_byte;
        uint64_t above_nine = (values | (values + (0x80 - 10) * each_byte)) & 0x80 * each_byte;
        if (above_nine) {
            return at + (size_t)__builtin_ctzll(above_nine) / 8;
        }
        at += 8;
    }
}

/* The cursor is on the opening quote. */
static inline bool json_scan_string(struct json_cursor *cursor, struct json_token *token) {
    size_t start = cursor->at + 1;
    size_t end = json_next_stop(cursor, start);
    if (cursor->text[end] != '"') {
        *token = json_scan_unusual_string(cursor);
        return token->kind != JSON_ABSENT;
    }
    *token = (struct json_token){(uint32_t)start, (uint32_t)(end - start), JSON_STRING};
    cursor->at = end + 1;
    return true;
}

/* Any value; an object or array with all that is in it. */
static inline bool json_scan_value(struct json_cursor *cursor, struct json_token *token) {
    char first = json_peek(cursor);
    if (first == '"') {
        return json_scan_string(cursor, token);
    }
    if (json_is_digit(first)) {
        size_t start = cursor->at;
        size_t end = json_skip_digits(cursor->text, start);
        if (cursor->text[end] == ',' || cursor->text[end] == '}') {
            *token = (struct json_token){(uint32_t)start, (uint32_t)(end - start), JSON_NUMBER};
            cursor->at = end;
            return true;
        }
    }
    *token = json_scan_unusual_value(cursor);
    return token->kind != JSON_ABSENT;
}

/* Inside an array or object: moves to the next item, or past the closing bracket. */
static inline enum json_step json_next_item(struct json_cursor *cursor, char closer,
                                            bool is_first) {
    const char *next = cursor->text + cursor->at;
    if (next[0] == closer) {
        cursor->at++;
        return JSON_STEP_CLOSED;
    }
    if (is_first ? next[0] == '"' : next[0] == ',' && next[1] == '"') {
        cursor->at += !is_first;
        return JSON_STEP_ITEM;
    }
    return json_next_unusual_item(cursor, closer, is_first);
}

/* Inside an object: moves past the next key and its colon, or past the closing brace. */
static inline enum json_step json_next_member(struct json_cursor *cursor, bool is_first,
                                              struct json_token *key) {
    enum json_step step = json_next_item(cursor, '}', is_first);
    if (step != JSON_STEP_ITEM) {
        return step;
    }
    if (cursor->text[cursor->at] != '"' || !json_scan_string(cursor, key) ||
        json_peek(cursor) != ':') {
        return JSON_STEP_FAILED;
    }
    cursor->at++;
    return JSON_STEP_ITEM;
}

#endif
