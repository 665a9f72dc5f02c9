#include "base/text.h"

#include "base/vector.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

void text_append(struct text *text, const char *bytes, size_t length) {
    VECTOR_APPEND(text, bytes, length);
}

void text_add(struct text *text, const char *string) {
    text_append(text, string, strlen(string));
}

void text_vformat(struct text *text, const char *format, va_list arguments) {
    va_list again;
    va_copy(again, arguments);
    VECTOR_RESERVE(text, text->count + 32);
    size_t room = text->capacity - text->count;
    int length = vsnprintf(text->items + text->count, room, format, arguments);
    if (length > 0 && (size_t)length >= room) {
        VECTOR_RESERVE(text, text->count + (size_t)length + 1);
        vsnprintf(text->items + text->count, (size_t)length + 1, format, again);
    }
    va_end(again);
    text->count += length > 0 ? (size_t)length : 0;
}

void text_format(struct text *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    text_vformat(text, format, arguments);
    va_end(arguments);
}

/* C1 controls, and the marks that reorder the text around them. */
static bool is_invisible_control(uint32_t code_point) {
    return (code_point >= 0x80 && code_point <= 0x9f) ||
           (code_point >= 0x202a && code_point <= 0x202e) ||
           (code_point >= 0x2066 && code_point <= 0x2069);
}

static size_t plain_prefix(const char *bytes, size_t length) {
    size_t plain = 0;
    while (plain < length && bytes[plain] >= ' ' && bytes[plain] <= '~') {
        plain++;
    }
    return plain;
}

void text_add_printable(struct text *text, const char *bytes, size_t length) {
    for (size_t done = 0; done < length;) {
        uint32_t code_point = 0;
        size_t width = utf8_decode(bytes + done, length - done, &code_point);
        size_t plain_bytes = plain_prefix(bytes + done, length - done);
        if (plain_bytes > 0) {
            width = plain_bytes;
            text_append(text, bytes + done, width);
        } else if (width == 1 && (code_point == '\n' || code_point == '\t')) {
            text_add(text, code_point == '\n' ? "\\n" : "\\t");
        } else if (width == 0 || code_point < ' ' || code_point == 0x7f) {
            text_format(text, "\\x%02x", (uint8_t)bytes[done]);
        } else if (is_invisible_control(code_point)) {
            text_format(text, "\\u%04x", code_point);
        } else {
            text_append(text, bytes + done, width);
        }
        done += width ? width : 1;
    }
}

const char *text_string(struct text *text) {
    VECTOR_RESERVE(text, text->count + 1);
    text->items[text->count] = '\0';
    return text->items;
}

void text_free(struct text *text) {
    VECTOR_FREE(text);
}

size_t utf8_decode(const char *bytes, size_t length, uint32_t *code_point) {
    static const uint32_t least_for_width[] = {0, 0, 0x80, 0x800, 0x10000};
    if (length == 0) {
        return 0;
    }
    uint8_t lead = (uint8_t)bytes[0];
    if (lead < 0x80) {
        *code_point = lead;
        return 1;
    }
    size_t width = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2;
    if (lead < 0xc0 || lead > 0xf4 || width > length) {
        return 0;
    }
    uint32_t value = lead & (0x7f >> width);
    for (size_t i = 1; i < width; i++) {
        if (((uint8_t)bytes[i] & 0xc0) != 0x80) {
            return 0;
        }
        value = value << 6 | (bytes[i] & 0x3f);
    }
    if (value < least_for_width[width] || value > 0x10ffff || (value >= 0xd800 && value < 0xe000)) {
        return 0;
    }
    *code_point = value;
    return width;
}

const char *path_last_part(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash && slash[1] ? slash + 1 : path;
}
