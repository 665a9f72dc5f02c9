/* Writes strict JSON in any locale, and places the commas.
 *
 * Every call takes the member's key, or NULL inside an array and at the top. Strings are escaped so
 * that the result is also safe inside an HTML <script> element and on a terminal. */
#ifndef ETCH_BASE_JSON_WRITER_H
#define ETCH_BASE_JSON_WRITER_H

#include "base/output.h"

#include <stdbool.h>
#include <stdint.h>

/* Start with `{.output = output}`. */
struct json_writer {
    struct output *output;
    bool needs_comma;
    bool needs_line_break;
};

void json_begin_object(struct json_writer *json, const char *key);
void json_end_object(struct json_writer *json);
void json_begin_array(struct json_writer *json, const char *key);
void json_end_array(struct json_writer *json);
/* The next value, or closing bracket, starts on a new line. */
void json_break_line(struct json_writer *json);

void json_null(struct json_writer *json, const char *key);
void json_bool(struct json_writer *json, const char *key, bool value);
/* UNKNOWN (base/units.h) is written as null. */
void json_int(struct json_writer *json, const char *key, int64_t value);
void json_uint(struct json_writer *json, const char *key, uint64_t value);
/* Exactly value / 1000, as from ns to µs. */
void json_thousandths(struct json_writer *json, const char *key, int64_t value);
/* Never looks like an integer. NaN and the infinities are written as null. */
void json_double(struct json_writer *json, const char *key, double value);
/* NULL is written as null, and bad UTF-8 as U+FFFD. */
void json_string(struct json_writer *json, const char *key, const char *text);
void json_bytes(struct json_writer *json, const char *key, const char *text, size_t length);
/* Writes the next value's key, where it may hold NULs; then pass that value a NULL key. */
void json_key(struct json_writer *json, const char *key, size_t length);
/* Text that is JSON already. */
void json_raw(struct json_writer *json, const char *key, const char *text);

#endif
