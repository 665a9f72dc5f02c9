#include "read/chrome_json/opening.h"

#include "base/json_scanner.h"

static size_t skip_space(const uint8_t *head, size_t length, size_t at) {
    while (at < length && json_is_space((char)head[at])) {
        at++;
    }
    return at;
}

/* The second token tells JSON from a log line that starts with a bracket. */
static bool starts_json(const uint8_t *head, size_t length, size_t at) {
    size_t first = skip_space(head, length, at);
    if (first == length || (head[first] != '{' && head[first] != '[')) {
        return false;
    }
    size_t second = skip_space(head, length, first + 1);
    const char *expected = head[first] == '{' ? "\"}," : "{],";
    return second == length || (head[second] && strchr(expected, head[second]));
}

static bool has_key_of_trace(const uint8_t *text, size_t length) {
    return memmem(text, length, "\"ph\"", strlen("\"ph\"")) ||
           memmem(text, length, "\"traceEvents\"", strlen("\"traceEvents\""));
}

size_t opening_other_output_bytes(const uint8_t *head, size_t length) {
    size_t at = 0;
    while (!starts_json(head, length, at)) {
        at = skip_space(head, length, at);
        const uint8_t *end = memchr(head + at, '\n', length - at);
        if (!end || memchr(head + at, '\0', (size_t)(end - head) - at)) {
            return 0;
        }
        at = (size_t)(end - head) + 1;
    }
    return at;
}

bool opening_is_of_trace(const uint8_t *head, size_t length) {
    size_t start = opening_other_output_bytes(head, length);
    return starts_json(head, length, start) && has_key_of_trace(head + start, length - start);
}

bool opening_is_of_document(const uint8_t *head, size_t length) {
    const uint8_t *end = memchr(head, '\n', length);
    bool is_object_a_line = end && end > head && end + 1 < head + length && head[0] == '{' &&
                            end[end[-1] == '\r' ? -2 : -1] == '}';
    return starts_json(head, length, 0) && !is_object_a_line;
}
