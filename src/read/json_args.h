/* Turns JSON values into the values of an event. */
#ifndef ETCH_MODEL_JSON_ARGS_H
#define ETCH_MODEL_JSON_ARGS_H

#include "base/json_scanner.h"
#include "model/types/event.h"

/* Start with `{.strings = pool}`, and reuse it: set list.count to 0 between events. */
struct json_args {
    struct string_pool *strings;
    VECTOR(struct arg) list; /* the result */

    VECTOR(char) closers;
    struct text unescaped;
    struct json_buffer copy;
};

/* Appends the one value that `text` holds, under `key`. If it is not JSON, or is nested too deep,
 * appends nothing and returns false. */
bool json_args_add_text(struct json_args *args, string_id key, const char *text, size_t length);
/* Appends a value that json_scan_value() found in `buffer`. */
void json_args_add_token(struct json_args *args, string_id key, const struct json_buffer *buffer,
                         struct json_token value);
void json_args_free(struct json_args *args);

/* A string token's characters, or any other token as it is written. */
string_id json_args_intern(struct json_args *args, const char *text, struct json_token token);
/* The narrowest of ARG_INT, ARG_UINT and ARG_DOUBLE for a number; ARG_NULL for other text. */
struct arg json_number_to_arg(const char *text, size_t length);

#endif
