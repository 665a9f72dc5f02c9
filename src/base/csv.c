/* Spreadsheets trim spaces before they look for a formula, and some split rows at semicolons. */
#include "base/csv.h"

#include <stdbool.h>
#include <string.h>

static bool looks_like_formula(const char *bytes, size_t length) {
    size_t first = 0;
    while (first < length && bytes[first] == ' ') {
        first++;
    }
    return first < length && bytes[first] && strchr("=+-@", bytes[first]);
}

static bool needs_quotes(const char *bytes, size_t length) {
    for (size_t i = 0; i < length; i++) {
        if (bytes[i] == '"' || bytes[i] == ',' || bytes[i] == ';') {
            return true;
        }
    }
    return false;
}

void csv_add_text(struct text *row, const char *bytes, size_t length) {
    const char *quote = needs_quotes(bytes, length) ? "\"" : "";
    text_add(row, quote);
    if (looks_like_formula(bytes, length)) {
        text_add(row, "'");
    }
    const char *inner_quote;
    while (length > 0 && (inner_quote = memchr(bytes, '"', length))) {
        size_t taken = (size_t)(inner_quote - bytes) + 1;
        text_add_printable(row, bytes, taken);
        text_add(row, "\"");
        bytes += taken;
        length -= taken;
    }
    text_add_printable(row, bytes, length);
    text_add(row, quote);
}
