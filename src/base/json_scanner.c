/* The uncommon cases of scanning JSON: escapes, words, nesting and flaws. Nothing recurses. */
#include "base/json_scanner.h"

#include "base/json_stops.h"

#include <strings.h>

enum {
    /* A scan may read a word of stops that starts at the text's end. */
    PADDING_BYTES = 2 * JSON_STOPS_BLOCK_BYTES,
    UNICODE_ESCAPE_BYTES = 6,
    REPLACEMENT_CHARACTER = 0xfffd
};

void json_buffer_reserve(struct json_buffer *buffer, size_t length) {
    VECTOR_RESERVE(&buffer->text, length + PADDING_BYTES);
}

void json_buffer_prepare(struct json_buffer *buffer) {
    size_t length = buffer->text.count;
    size_t marked_bytes = length - length % JSON_STOPS_BLOCK_BYTES + PADDING_BYTES;
    json_buffer_reserve(buffer, length);
    memset(buffer->text.items + length, 0, PADDING_BYTES);
    VECTOR_RESERVE(&buffer->stops, marked_bytes / 8);
    json_stops_mark(buffer->text.items, marked_bytes, buffer->stops.items);
}

void json_buffer_free(struct json_buffer *buffer) {
    VECTOR_FREE(&buffer->text);
    VECTOR_FREE(&buffer->stops);
}

struct json_cursor json_cursor_at(const struct json_buffer *buffer, size_t offset) {
    return (struct json_cursor){
        .text = buffer->text.items,
        .stops = buffer->stops.items,
        .length = buffer->text.count,
        .at = offset,
    };
}

static void json_note_flaw(struct json_cursor *cursor, enum json_flaw flaw, size_t at) {
    if (!(cursor->flaws & 1U << flaw)) {
        cursor->flaws |= 1U << flaw;
        cursor->flaw_offsets[flaw] = at;
    }
}

static bool read_unicode_escape(const char *text, uint32_t *unit) {
    if (text[0] != '\\' || text[1] != 'u') {
        return false;
    }
    *unit = 0;
    for (size_t i = 2; i < UNICODE_ESCAPE_BYTES; i++) {
        int digit = json_hex_digit(text[i]);
        if (digit < 0) {
            return false;
        }
        *unit = *unit << 4 | (uint32_t)digit;
    }
    return true;
}

struct escape {
    uint32_t code_point;
    size_t length;
    enum json_flaw flaw; /* JSON_FLAW_COUNT for none */
};

/* A backslash that starts no escape stands for itself, as in a Windows path. */
static struct escape escape_read(const char *text) {
    static const char meanings[] = {
        ['"'] = '"',  ['\\'] = '\\', ['/'] = '/',  ['b'] = '\b',
        ['f'] = '\f', ['n'] = '\n',  ['r'] = '\r', ['t'] = '\t',
    };
    uint8_t letter = (uint8_t)text[1];
    if (letter < sizeof meanings && meanings[letter]) {
        return (struct escape){(uint8_t)meanings[letter], 2, JSON_FLAW_COUNT};
    }
    uint32_t high;
    uint32_t low;
    if (!read_unicode_escape(text, &high)) {
        return (struct escape){'\\', 1, JSON_FLAW_ESCAPE};
    }
    if (high < 0xd800 || high > 0xdfff) {
        return (struct escape){high, UNICODE_ESCAPE_BYTES, JSON_FLAW_COUNT};
    }
    if (high < 0xdc00 && read_unicode_escape(text + UNICODE_ESCAPE_BYTES, &low) && low >= 0xdc00 &&
        low <= 0xdfff) {
        uint32_t code_point = 0x10000 + ((high - 0xd800) << 10) + (low - 0xdc00);
        return (struct escape){code_point, 2 * UNICODE_ESCAPE_BYTES, JSON_FLAW_COUNT};
    }
    return (struct escape){REPLACEMENT_CHARACTER, UNICODE_ESCAPE_BYTES, JSON_FLAW_UNICODE};
}

/* Checks the character at a stop that is not a quote, and returns its length. */
static size_t json_check_character(struct json_cursor *cursor, size_t at) {
    const char *text = cursor->text + at;
    if (*text == '\\') {
        struct escape escape = escape_read(text);
        if (escape.flaw != JSON_FLAW_COUNT) {
            json_note_flaw(cursor, escape.flaw, at);
        }
        return escape.length;
    }
    if ((uint8_t)*text < ' ') {
        json_note_flaw(cursor, JSON_FLAW_ESCAPE, at);
        return 1;
    }
    uint32_t code_point;
    size_t length = utf8_decode(text, cursor->length - at, &code_point);
    if (length == 0) {
        json_note_flaw(cursor, JSON_FLAW_UNICODE, at);
        return 1;
    }
    return length;
}

/* Is this the end of a string such as "C:\dir\"? */
static bool is_backslash_before_end(const char *text) {
    if (text[0] != '\\' || text[1] != '"') {
        return false;
    }
    const char *next = text + 2 + (text[2] == ',');
    return text[2] == '}' || (text[2] == ',' && next[next[0] == ' '] == '"');
}

/* One impossible escape shows that the writer escaped nothing. Then the \n in "lib\net\socket" is
 * no line break either, so the string is taken as it is written. */
struct json_token json_scan_unusual_string(struct json_cursor *cursor) {
    size_t start = cursor->at + 1;
    bool has_backslash = false;
    bool is_as_written = false;
    size_t at = json_next_stop(cursor, start);
    while (cursor->text[at] != '"') {
        /* A zero is the padding, or a hole in the file. No writer leaves one in a string. */
        if (cursor->text[at] == 0) {
            cursor->at = at;
            return (struct json_token){0};
        }
        bool is_backslash = cursor->text[at] == '\\';
        size_t length = is_as_written && is_backslash_before_end(cursor->text + at)
                            ? 1
                            : json_check_character(cursor, at);
        has_backslash |= is_backslash;
        is_as_written |= is_backslash && length == 1;
        at = json_next_stop(cursor, at + length);
    }
    enum json_kind kind = has_backslash && !is_as_written ? JSON_ESCAPED_STRING : JSON_STRING;
    cursor->at = at + 1;
    return (struct json_token){(uint32_t)start, (uint32_t)(at - start), kind};
}

static size_t skip_sign(const char *text, size_t at) {
    return at + (text[at] == '-' || text[at] == '+');
}

static enum json_kind json_scan_number(struct json_cursor *cursor) {
    const char *text = cursor->text;
    size_t start = skip_sign(text, cursor->at);
    size_t at = json_skip_digits(text, start);
    bool has_digits = at > start;
    if (text[at] == '.') {
        start = at + 1;
        at = json_skip_digits(text, start);
        has_digits = has_digits || at > start;
    }
    if (has_digits && (text[at] == 'e' || text[at] == 'E')) {
        start = skip_sign(text, at + 1);
        at = json_skip_digits(text, start);
        has_digits = at > start;
    }
    cursor->at = at;
    return has_digits ? JSON_NUMBER : JSON_ABSENT;
}

static bool is_letter(char byte) {
    return (byte | 0x20) >= 'a' && (byte | 0x20) <= 'z';
}

static enum json_kind json_scan_word(struct json_cursor *cursor) {
    static const struct {
        const char *spelling;
        enum json_kind kind;
    } words[] = {{"true", JSON_TRUE}, {"false", JSON_FALSE}, {"null", JSON_NULL}};
    static const char *const not_finite[] = {"nan", "inf", "infinity", "nan(ind)"};

    const char *text = cursor->text;
    size_t first = cursor->at;
    size_t start = skip_sign(text, first);
    size_t at = start;
    while (is_letter(text[at]) || text[at] == '(' || text[at] == ')') {
        at++;
    }
    cursor->at = at;
    struct json_token word = {(uint32_t)first, (uint32_t)(at - first), JSON_ABSENT};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (json_token_is(text, word, words[i].spelling)) {
            return words[i].kind;
        }
    }
    for (size_t i = 0; i < COUNT_OF(not_finite); i++) {
        if (at - start == strlen(not_finite[i]) &&
            strncasecmp(text + start, not_finite[i], at - start) == 0) {
            json_note_flaw(cursor, JSON_FLAW_NOT_FINITE, first);
            return JSON_NULL;
        }
    }
    if (at < cursor->length) {
        cursor->at = first;
    }
    return JSON_ABSENT;
}

/* A number or a word. */
static enum json_kind json_scan_bare(struct json_cursor *cursor) {
    bool is_word = is_letter(cursor->text[skip_sign(cursor->text, cursor->at)]);
    return is_word ? json_scan_word(cursor) : json_scan_number(cursor);
}

static bool json_scan_nested(struct json_cursor *cursor) {
    char closers[JSON_MAX_DEPTH];
    size_t depth = 0;
    struct json_token ignored;
    for (;;) {
        char first = json_peek(cursor);
        bool is_opener = first == '{' || first == '[';
        if (is_opener && depth + 1 == JSON_MAX_DEPTH) {
            cursor->is_too_deep = true;
            return false;
        }
        if (is_opener) {
            closers[depth++] = first == '{' ? '}' : ']';
            cursor->at++;
        } else if (first == '"' ? !json_scan_string(cursor, &ignored)
                                : json_scan_bare(cursor) == JSON_ABSENT) {
            return false;
        }
        enum json_step step = JSON_STEP_CLOSED;
        for (bool is_first = is_opener; depth > 0 && step == JSON_STEP_CLOSED; is_first = false) {
            step = closers[depth - 1] == '}' ? json_next_member(cursor, is_first, &ignored)
                                             : json_next_item(cursor, ']', is_first);
            depth -= step == JSON_STEP_CLOSED;
        }
        if (step != JSON_STEP_ITEM) {
            return step == JSON_STEP_CLOSED;
        }
    }
}

struct json_token json_scan_unusual_value(struct json_cursor *cursor) {
    size_t start = cursor->at;
    char first = cursor->text[start];
    enum json_kind kind = JSON_ABSENT;
    if (first != '{' && first != '[') {
        kind = json_scan_bare(cursor);
    } else if (first == '{' && cursor->text[start + 1] == '}') {
        /* Most events have such args. */
        cursor->at += 2;
        kind = JSON_OBJECT;
    } else if (json_scan_nested(cursor)) {
        kind = first == '{' ? JSON_OBJECT : JSON_ARRAY;
    }
    return (struct json_token){(uint32_t)start, (uint32_t)(cursor->at - start), kind};
}

enum json_step json_next_unusual_item(struct json_cursor *cursor, char closer, bool is_first) {
    size_t start = cursor->at;
    size_t commas = 0;
    char next;
    while ((next = json_peek(cursor)) == ',') {
        commas++;
        cursor->at++;
    }
    size_t wanted = is_first ? 0 : 1;
    bool is_closed = next == closer;
    /* Before a closing bracket, the comma is optional. */
    if (is_closed ? commas > wanted : commas != wanted) {
        json_note_flaw(cursor, JSON_FLAW_COMMA, start);
    }
    cursor->at += is_closed;
    return is_closed ? JSON_STEP_CLOSED : JSON_STEP_ITEM;
}

static void append_code_point(struct text *to, uint32_t code_point) {
    static const uint8_t leads[] = {0, 0xc0, 0xe0, 0xf0};
    size_t trailing = (code_point >= 0x80) + (code_point >= 0x800) + (code_point >= 0x10000);
    char bytes[4];
    for (size_t i = trailing; i > 0; i--) {
        bytes[i] = (char)(0x80 | (code_point & 0x3f));
        code_point >>= 6;
    }
    bytes[0] = (char)(leads[trailing] | code_point);
    text_append(to, bytes, trailing + 1);
}

void json_token_append(const char *text, struct json_token token, struct text *to) {
    const char *next = text + token.start;
    const char *end = next + token.length;
    const char *backslash;
    while (token.kind == JSON_ESCAPED_STRING &&
           (backslash = memchr(next, '\\', (size_t)(end - next)))) {
        struct escape escape = escape_read(backslash);
        text_append(to, next, (size_t)(backslash - next));
        append_code_point(to, escape.code_point);
        next = backslash + escape.length;
    }
    text_append(to, next, (size_t)(end - next));
}

struct json_token json_find_member(const struct json_buffer *buffer, struct json_token object,
                                   const char *key) {
    struct json_cursor cursor = json_cursor_at(buffer, object.start + 1);
    struct json_token name;
    struct json_token value;
    while (object.kind == JSON_OBJECT &&
           json_next_member(&cursor, false, &name) == JSON_STEP_ITEM &&
           json_scan_value(&cursor, &value)) {
        if (json_token_is(cursor.text, name, key)) {
            return value;
        }
    }
    return (struct json_token){0};
}
