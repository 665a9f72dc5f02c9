/* Reads and writes decimal numbers such as -12.5e3, in any locale, and faster than stdio does.
 * A text that is read must be the number and nothing else. */
#ifndef ETCH_BASE_DECIMAL_H
#define ETCH_BASE_DECIMAL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    DECIMAL_MAX_BYTES = 20 /* of a 64-bit integer, with its sign */
};

/* Digits alone, which fit. */
bool decimal_to_natural(const char *text, size_t length, uint64_t *value);
/* Digits after an optional minus, which fit. */
bool decimal_to_integer(const char *text, size_t length, int64_t *value);
/* The number times ten to the `scale`, worked out exactly and rounded half away from zero. One that
 * does not fit becomes INT64_MAX or its negative. */
bool decimal_to_scaled(const char *text, size_t length, int scale, int64_t *value);
bool decimal_to_double(const char *text, size_t length, double *value);

/* These return the end of what they put, and add no NUL. */
char *decimal_put_natural(char *to, uint64_t value);
char *decimal_put_integer(char *to, int64_t value);

#endif
