/* Every vector method must agree with the plain one. This file needs no library but libc, so that
 * it can be built for another CPU and run under an emulator. */
#include "base/json_stops.h"

#include <stdio.h>
#include <string.h>

enum {
    TEXT_BYTES = 2 * JSON_STOPS_BLOCK_BYTES
};

static bool is_stop(int byte) {
    return byte == '"' || byte == '\\' || byte < 0x20 || byte > 0x7f;
}

/* Puts each byte value at each place, among bytes that are stops and among bytes that are not. */
static bool marks_every_byte(json_stops_marker *mark, char filler) {
    for (int byte = 0; byte <= UINT8_MAX; byte++) {
        for (size_t place = 0; place < TEXT_BYTES; place++) {
            char storage[TEXT_BYTES + 1];
            char *text = storage + 1; /* no method may count on alignment */
            memset(text, filler, TEXT_BYTES);
            text[place] = (char)byte;
            uint8_t stops[TEXT_BYTES / 8];
            mark(text, TEXT_BYTES, stops);
            for (size_t i = 0; i < TEXT_BYTES; i++) {
                if ((stops[i / 8] >> i % 8 & 1) != is_stop((uint8_t)text[i])) {
                    return false;
                }
            }
        }
    }
    return true;
}

int main(void) {
    size_t count;
    const struct json_stops_method *methods = json_stops_methods(&count);
    int failures = 0;
    for (const struct json_stops_method *method = methods; method < methods + count; method++) {
        if (method->is_available && !method->is_available()) {
            printf("%s: not on this CPU\n", method->name);
            continue;
        }
        bool is_right = marks_every_byte(method->mark, 'a') && marks_every_byte(method->mark, '"');
        printf("%s: %s\n", method->name, is_right ? "right" : "WRONG");
        failures += !is_right;
    }
    return failures;
}
