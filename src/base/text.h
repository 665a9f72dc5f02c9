/* A growable string, and UTF-8. A zeroed text is empty. */
#ifndef ETCH_BASE_TEXT_H
#define ETCH_BASE_TEXT_H

#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#define UTF8_REPLACEMENT "\xef\xbf\xbd"

struct text {
    char *items;
    size_t count; /* set it to 0 to start again */
    size_t capacity;
};

void text_append(struct text *text, const char *bytes, size_t length);
void text_add(struct text *text, const char *string);
__attribute__((format(printf, 2, 3))) void text_format(struct text *text, const char *format, ...);
__attribute__((format(printf, 2, 0))) void text_vformat(struct text *text, const char *format,
                                                        va_list arguments);
/* Appends for a terminal: control characters and bad bytes become visible escapes. */
void text_add_printable(struct text *text, const char *bytes, size_t length);
/* The text with a NUL after it; valid until the next change. */
const char *text_string(struct text *text);
void text_free(struct text *text);

/* What follows the last slash of an absolute or relative path. */
const char *path_last_part(const char *path);

/* The length of the character that starts `bytes`, or 0 if it is not valid UTF-8. */
size_t utf8_decode(const char *bytes, size_t length, uint32_t *code_point);

#endif
