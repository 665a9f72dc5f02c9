/* Reads the pieces that GC log lines are made of.
 *
 * Each take_ function moves `*at` past what it read and returns true, or else leaves it alone. */
#ifndef ETCH_READ_GC_LOG_LOG_TEXT_H
#define ETCH_READ_GC_LOG_LOG_TEXT_H

#include "base/units.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define SECOND_NS INT64_C(1000000000)
#define MILLISECOND_NS INT64_C(1000000)
#define DAY_NS (86400 * SECOND_NS)
/* Keeps times well inside what a trace can hold. */
#define GREATEST_LOG_TIME_NS (INT64_C(4000000000) * SECOND_NS)

static inline bool is_digit(char character) {
    return character >= '0' && character <= '9';
}

static inline bool is_letter(char character) {
    return (character | 0x20) >= 'a' && (character | 0x20) <= 'z';
}

/* Exactly this text. Most differ in the first byte, so a loop beats a call of strncmp. */
static inline bool take_text(const char **at, const char *text) {
    const char *next = *at;
    for (; *text; text++, next++) {
        if (*next != *text) {
            return false;
        }
    }
    *at = next;
    return true;
}

static inline bool starts_with(const char *text, const char *prefix) {
    return take_text(&text, prefix);
}

static inline bool starts_with_any(const char *text, const char *const *prefixes, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (starts_with(text, prefixes[i])) {
            return true;
        }
    }
    return false;
}

static inline const char *skip_spaces(const char *text) {
    while (*text == ' ') {
        text++;
    }
    return text;
}

static inline const char *skip_digits(const char *text) {
    while (is_digit(*text)) {
        text++;
    }
    return text;
}

/* Digits and an optional fraction, as take_scaled() reads them. */
static inline const char *skip_number(const char *text) {
    const char *end = skip_digits(text);
    bool has_fraction = end > text && (*end == '.' || *end == ',') && is_digit(end[1]);
    return has_fraction ? skip_digits(end + 1) : end;
}

/* As strstr(), which takes longer to set up than a line takes to search. */
static inline const char *find_text(const char *line, const char *text) {
    size_t rare = text[0] == ' ' && text[1];
    for (const char *at = line; (at = strchr(at, text[rare])); at++) {
        if (at >= line + rare && starts_with(at - rare, text)) {
            return at - rare;
        }
    }
    return NULL;
}

/* Everything up to the first `text`, and that too. */
static inline bool take_through(const char **at, const char *text) {
    const char *found = find_text(*at, text);
    if (found) {
        *at = found + strlen(text);
    }
    return found != NULL;
}

/* Digits. */
bool take_count(const char **at, int64_t *count);
/* Digits with an optional fraction after a point or comma, times ten to the `scale`, up to 9. */
bool take_scaled(const char **at, int scale, int64_t *value);
/* A number of seconds or of milliseconds with no unit, of at most a year. */
bool take_seconds(const char **at, int64_t *ns);
bool take_milliseconds(const char **at, int64_t *ns);
/* "1.944ms", "1,944ms", "446us", "2.5s" or "0", of at most a year. */
bool take_duration(const char **at, int64_t *ns);
/* "64M", "1720KB", "6974.5K" or "4902B", in powers of 1,024. */
bool take_size(const char **at, int64_t *bytes);
/* A number of mebibytes with no unit. */
bool take_mebibytes(const char **at, int64_t *bytes);
/* "2026-03-14T09:26:00.589+0100" or "03-14 09:26:00.589", as Unix time. With no year it is 2000. */
bool take_date_and_time(const char **at, int64_t *ns);

#endif
