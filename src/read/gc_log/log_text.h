/* Reads the pieces that GC log lines are made of.
 *
 * Each take_ function moves `*at` past what it read and returns true, or else leaves it alone. */
#ifndef ETCH_READ_GC_LOG_LOG_TEXT_H
#define ETCH_READ_GC_LOG_LOG_TEXT_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define SECOND_NS INT64_C(1000000000)
#define MILLISECOND_NS INT64_C(1000000)

static inline bool is_digit(char character) {
    return character >= '0' && character <= '9';
}

static inline bool starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static inline const char *skip_spaces(const char *text) {
    return text + strspn(text, " ");
}

/* Exactly this text. */
bool take_text(const char **at, const char *text);
/* Digits. */
bool take_count(const char **at, int64_t *count);
/* Digits with an optional fraction after a point or comma, times ten to the `scale`. */
bool take_scaled(const char **at, int scale, int64_t *value);
/* "1.944ms", "1,944ms", "446us", "2.5s" or "0", of at most a year. */
bool take_duration(const char **at, int64_t *ns);
/* "64M", "1720KB" or "4902B", in powers of 1,024. */
bool take_size(const char **at, int64_t *bytes);
/* "2026-03-14T09:26:00.589+0100" or "03-14 09:26:00.589", as Unix time. With no year it is 2000. */
bool take_date_and_time(const char **at, int64_t *ns);

#endif
