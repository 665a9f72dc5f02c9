/* Formats straight into the output's buffer, without stdio: a trace has millions of values. */
#include "base/json_writer.h"

#include "base/decimal.h"
#include "base/units.h"

#include <math.h>
#include <string.h>

enum {
    WORD_BYTES = 8, /* no escape is longer */
    /* A step of escaping writes at most this much, and leaves room for a number and punctuation. */
    ESCAPE_STEP_BYTES = OUTPUT_RESERVED_BYTES / 2
};

/* '<' could close a <script> element. */
static bool is_plain_byte(uint8_t byte) {
    return byte >= ' ' && byte < 0x7f && byte != '"' && byte != '\\' && byte != '<';
}

/* The same for eight bytes. A byte that is not plain gets its top bit set in one of the terms. */
static bool is_plain_word(const char *text) {
    const uint64_t each = 0x0101010101010101;
    uint64_t word;
    memcpy(&word, text, sizeof word);
    uint64_t out_of_range = word | (word + each) | (word - ' ' * each);
    uint64_t special =
        ((word ^ '"' * each) - each) | ((word ^ '\\' * each) - each) | ((word ^ '<' * each) - each);
    return !((out_of_range | special) & 0x80 * each);
}

/* Terminal controls, JavaScript's line ends, and the marks that reorder text on a screen. */
static bool needs_escape(uint32_t code_point) {
    return code_point < 0xa0 || (code_point >= 0x2028 && code_point <= 0x202e) ||
           (code_point >= 0x2066 && code_point <= 0x2069);
}

static char *put_escape(char *to, uint32_t code_point) {
    static const char short_forms[] = {
        ['"'] = '"', ['\\'] = '\\', ['\n'] = 'n', ['\r'] = 'r', ['\t'] = 't',
    };
    *to++ = '\\';
    if (code_point < sizeof short_forms && short_forms[code_point]) {
        *to++ = short_forms[code_point];
        return to;
    }
    *to++ = 'u';
    for (int shift = 12; shift >= 0; shift -= 4) {
        *to++ = "0123456789abcdef"[code_point >> shift & 0xf];
    }
    return to;
}

/* Writes the one character at *text, and steps past it. */
static char *put_special(char *to, const char **text, const char *end) {
    uint32_t code_point;
    const char *from = *text;
    size_t length = utf8_decode(from, (size_t)(end - from), &code_point);
    *text += length ? length : 1;
    if (length == 0) {
        return mempcpy(to, UTF8_REPLACEMENT, sizeof UTF8_REPLACEMENT - 1);
    }
    return needs_escape(code_point) ? put_escape(to, code_point) : mempcpy(to, from, length);
}

/* `to` is in reserved room, of which little is used. So is the result, after a step at most. */
static char *put_string(struct output *output, char *to, const char *text, size_t length) {
    const char *end = text + length;
    *to++ = '"';
    for (;;) {
        const char *limit = to + ESCAPE_STEP_BYTES - WORD_BYTES;
        while (text < end && to < limit) {
            if (end - text >= WORD_BYTES && is_plain_word(text)) {
                to = mempcpy(to, text, WORD_BYTES);
                text += WORD_BYTES;
            } else if (is_plain_byte((uint8_t)*text)) {
                *to++ = *text++;
            } else {
                to = put_special(to, &text, end);
            }
        }
        if (text == end) {
            *to++ = '"';
            return to;
        }
        output_advance(output, to);
        to = output_reserve(output);
    }
}

static char *json_separate(struct json_writer *json) {
    char *to = output_reserve(json->output);
    if (json->needs_comma) {
        *to++ = ',';
    }
    if (json->needs_line_break) {
        *to++ = '\n';
    }
    json->needs_comma = true;
    json->needs_line_break = false;
    return to;
}

/* Returns where the value goes; there is room for any number. */
static char *json_start_value(struct json_writer *json, const char *key) {
    char *to = json_separate(json);
    if (key) {
        to = put_string(json->output, to, key, strlen(key));
        *to++ = ':';
    }
    return to;
}

void json_key(struct json_writer *json, const char *key, size_t length) {
    char *to = put_string(json->output, json_separate(json), key, length);
    *to++ = ':';
    output_advance(json->output, to);
    json->needs_comma = false;
}

static void json_begin(struct json_writer *json, const char *key, char bracket) {
    char *to = json_start_value(json, key);
    *to++ = bracket;
    output_advance(json->output, to);
    json->needs_comma = false;
}

static void json_end(struct json_writer *json, char bracket) {
    json->needs_comma = false;
    char *to = json_separate(json);
    *to++ = bracket;
    output_advance(json->output, to);
}

void json_begin_object(struct json_writer *json, const char *key) {
    json_begin(json, key, '{');
}

void json_end_object(struct json_writer *json) {
    json_end(json, '}');
}

void json_begin_array(struct json_writer *json, const char *key) {
    json_begin(json, key, '[');
}

void json_end_array(struct json_writer *json) {
    json_end(json, ']');
}

void json_break_line(struct json_writer *json) {
    json->needs_line_break = true;
}

void json_raw(struct json_writer *json, const char *key, const char *text) {
    output_advance(json->output, json_start_value(json, key));
    output_text(json->output, text);
}

void json_null(struct json_writer *json, const char *key) {
    json_raw(json, key, "null");
}

void json_bool(struct json_writer *json, const char *key, bool value) {
    json_raw(json, key, value ? "true" : "false");
}

void json_int(struct json_writer *json, const char *key, int64_t value) {
    if (value == UNKNOWN) {
        json_null(json, key);
        return;
    }
    output_advance(json->output, decimal_put_integer(json_start_value(json, key), value));
}

void json_uint(struct json_writer *json, const char *key, uint64_t value) {
    output_advance(json->output, decimal_put_natural(json_start_value(json, key), value));
}

void json_thousandths(struct json_writer *json, const char *key, int64_t value) {
    uint64_t magnitude = value < 0 ? -(uint64_t)value : (uint64_t)value;
    char *to = json_start_value(json, key);
    if (value < 0) {
        *to++ = '-';
    }
    to = decimal_put_natural(to, magnitude / 1000);
    uint64_t rest = magnitude % 1000;
    if (rest) {
        *to++ = '.';
    }
    for (; rest; rest = rest % 100 * 10) {
        *to++ = (char)('0' + rest / 100);
    }
    output_advance(json->output, to);
}

void json_double(struct json_writer *json, const char *key, double value) {
    if (!isfinite(value)) {
        json_null(json, key);
        return;
    }
    struct label label = format_double(value);
    json_raw(json, key, label.text);
    if (!strpbrk(label.text, ".eE")) {
        output_text(json->output, ".0");
    }
}

void json_string(struct json_writer *json, const char *key, const char *text) {
    if (text) {
        json_bytes(json, key, text, strlen(text));
    } else {
        json_null(json, key);
    }
}

void json_bytes(struct json_writer *json, const char *key, const char *text, size_t length) {
    struct output *output = json->output;
    output_advance(output, json_start_value(json, key));
    output_advance(output, put_string(output, output_reserve(output), length ? text : "", length));
}
