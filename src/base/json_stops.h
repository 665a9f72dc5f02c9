/* Marks the bytes at which a scan through a JSON string must stop: quotes, backslashes, control
 * characters, and all that is not ASCII.
 *
 * The marks depend on nothing but each byte, so they stay right after damage, when nobody knows
 * what is inside a string and what is not. */
#ifndef ETCH_BASE_JSON_STOPS_H
#define ETCH_BASE_JSON_STOPS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    JSON_STOPS_BLOCK_BYTES = 64
};

/* Bit i % 8 of stops[i / 8] tells of text[i]. `length` is a whole number of blocks. */
typedef void json_stops_marker(const char *text, size_t length, uint8_t *stops);

struct json_stops_method {
    const char *name;
    json_stops_marker *mark;
    bool (*is_available)(void); /* NULL if it always is */
};

/* The methods built for this CPU family, the fastest first. The last is plain C. */
const struct json_stops_method *json_stops_methods(size_t *count);
/* Uses the fastest method that this CPU has. */
json_stops_marker json_stops_mark;

#endif
